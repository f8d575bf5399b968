import { expect, test } from 'vitest';
import { decompress } from '@/core/compression';
import { packRecord, startRecord } from './batch-records';

const rowsUpTo = (length) =>
  Array.from({ length }, (_, index) => ({
    id: `"${index}`,
    oldVersion: String(index % 7),
    newVersion: null,
  }));

function packInSlices(record, sliceRows) {
  const draft = startRecord();
  for (let from = 0; from < record.rows.length; from += sliceRows)
    draft.add(record.rows.slice(from, from + sliceRows));
  return draft.pack(record);
}

test.each([
  [0, 1],
  [1, 1],
  [10_000, 100],
  [12_345, 700],
  [12_345, 6000],
])('a record of %i rows that came %i at a time is the same as one packed whole', async (count, sliceRows) => {
  const record = { rows: rowsUpTo(count), positions: [], cursor: 'last' };
  const read = async (packing) => JSON.parse(await decompress(await packing));

  expect(await read(packInSlices(record, sliceRows))).toEqual(await read(packRecord(record)));
});

test('small slices are compressed together', async () => {
  const record = { rows: rowsUpTo(4000), positions: [] };
  expect(await packInSlices(record, 100)).toEqual(await packInSlices(record, 4000));
});
