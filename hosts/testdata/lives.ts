export const lives = { count: 0 };
