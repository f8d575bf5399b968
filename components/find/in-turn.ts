/** Many sources may share one server, which must not get a search for each of them at once. */
const mostAtOnce = 4;
const waiting: (() => void)[] = [];
let running = 0;

export async function inTurn<T>(request: () => Promise<T>): Promise<T> {
  if (running < mostAtOnce) running += 1;
  else await new Promise<void>((start) => waiting.push(start));
  try {
    return await request();
  } finally {
    const next = waiting.shift();
    if (next) next();
    else running -= 1;
  }
}
