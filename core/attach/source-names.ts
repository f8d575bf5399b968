import type { DiscoveredOutbox } from '@/outbox/discovery';

function nameOf({ nameParts }: DiscoveredOutbox): string {
  const plain = nameParts.map((part) =>
    part.replace(/[^\p{L}\p{N}_-]+/gu, '-').replace(/^[-_]+|[-_]+$/g, ''),
  );
  return [...plain.filter(Boolean).join('-')].slice(0, 90).join('') || 'outbox';
}

/** A name for each outbox that is valid in a config and in a URL, and that no other has. */
export function sourceNames(outboxes: DiscoveredOutbox[]): string[] {
  const taken = new Set<string>();
  for (const base of outboxes.map(nameOf)) {
    let name = base;
    for (let number = 2; taken.has(name); number += 1) name = `${base}-${number}`;
    taken.add(name);
  }
  return [...taken];
}
