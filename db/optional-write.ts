import { storeFailureOf } from './store-failure';

/** For a write that a read makes in passing, such as to a cache: the read must not fail with the store's writes. */
export async function optionalWrite(write: PromiseLike<unknown>): Promise<void> {
  try {
    await write;
  } catch (error) {
    if (!storeFailureOf(error)) throw error;
  }
}
