import { Search } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useApi } from '@/components/api/hooks';
import { FindResults } from '@/components/find/find-results';
import { Button } from '@/components/ui/button';
import type { Listing } from './use-listing';

/** Words from an error are searched for in the list alone, unless it has none. An id is searched for everywhere at once. */
export function FoundAnywhere({ listing, text }: { listing: Listing; text: string }): ReactNode {
  const { data: page, isError } = useApi('listMessages', listing.request, { enabled: false });
  const [isWanted, setIsWanted] = useState(/^\S*\d\S*$/.test(text));
  if (!isWanted && (isError || page?.items.length === 0)) setIsWanted(true);
  if (isWanted) return <FindResults text={text} source={listing.matching.name} onOpen={listing.open} />;
  return (
    <Button size="sm" icon={Search} className="self-start" onClick={() => setIsWanted(true)}>
      Search payloads, archives and all sources
    </Button>
  );
}
