/** What stands in the place of a masked value. */
export const maskMark = '[masked]';

/** What stands in a cause's template for the part that differs from row to row. */
export const wildcard = '<*>';

/** What stands in the place of a text that an erasure has removed. */
export const erasedMark = '[erased]';
