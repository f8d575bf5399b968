import { expect, test } from 'vitest';
import { settingsPage } from '@/scripts/settings-page';

test('every setting has a description, and `npm run docs:settings` has put it in the manual', async () => {
  await expect(settingsPage()).toMatchFileSnapshot('../../docs/settings.md');
});
