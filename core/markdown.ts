import { wildcard } from '@/contract/masking';

/** A backslash makes any ASCII punctuation plain, so users' text can start no markup, link or table cell. */
export const plain = (text: string): string =>
  text.replace(/\s+/g, ' ').replace(/[\\`*_[\]<>|~&!@#$:]/g, '\\$&');

/** A cause's template has `<*>` where its rows differ. */
export const plainCause = (text: string): string => plain(text.replaceAll(wildcard, '…'));
