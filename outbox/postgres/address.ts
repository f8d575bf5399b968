import postgres from 'postgres';

/** Where the driver connects for a URL, which its options and the environment can change. */
export function addressOf(url: string): { server: string; database: string } {
  // The other options lead nowhere else, and the driver would read the files that they name.
  const plain = url.replace(/(?<=[?&])(?!(host|port|dbname|user)=)[^&]*/g, '');
  try {
    const { host, port, database } = postgres(plain).options;
    return { server: host.map((name, index) => `${name}:${port[index]}`).join(), database: database ?? '' };
  } catch {
    // The first connection reports what is wrong with it, as a failure of this source alone.
    return { server: plain, database: '' };
  }
}
