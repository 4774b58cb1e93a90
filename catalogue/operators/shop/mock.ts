// The provider from which the operator orders each Shop's database.
import { defineMock } from '../../../hosts/in-process/define.ts';

type Database = { id: string; owner: string; plan: string };

export default defineMock({
  host: 'db.example.com',
  state: () => ({ databases: [] as Database[], orders: 0 }),
  handle({ method, path, query, body }, state) {
    if (path === '/databases' && method === 'GET')
      return { body: state.databases.filter(({ owner }) => owner === query.owner) };
    if (path === '/databases' && method === 'POST') {
      state.databases.push({ ...(body as Database), id: `db-${++state.orders}` });
      return { status: 201, body: state.databases.at(-1) };
    }
    const database = state.databases.find(({ id }) => path === `/databases/${id}`);
    if (!database) return undefined;
    if (method === 'PATCH') Object.assign(database, body);
    if (method === 'DELETE') state.databases = state.databases.filter((each) => each !== database);
    return { body: database };
  },
});
