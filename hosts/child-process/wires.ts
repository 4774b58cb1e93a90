// The connections to and from a child. It is not parked while anything is on its way through one.
import type { Socket } from 'node:net';

export class Wires {
  private readonly sockets = new Set<Socket>();
  private events = 0;
  private expected = 0;

  /** It changes whenever a byte or a connection comes or goes. Undefined while more is known to come. */
  get traffic(): string | undefined {
    let [read, unwritten] = [0, 0];
    for (const { bytesRead, writableLength } of this.sockets) {
      read += bytesRead;
      unwritten += writableLength;
    }
    return this.expected > 0 ? undefined : `${this.events} ${read} ${unwritten}`;
  }

  note(): void {
    this.events++;
  }

  /** Gives what to call when it has come. */
  expect(): () => void {
    let isAwaited = true;
    this.expected++;
    return () => {
      if (isAwaited) this.expected--;
      isAwaited = false;
      this.note();
    };
  }

  add<T extends Socket>(socket: T): T {
    this.note();
    this.sockets.add(socket);
    socket.on('error', () => {}).on('end', () => this.note());
    return socket.on('close', () => this.sockets.delete(socket)).unref();
  }

  close(): void {
    for (const socket of this.sockets) socket.destroy();
  }
}
