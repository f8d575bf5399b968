import { useMutation, type UseMutationResult } from '@tanstack/react-query';
import { Download, LoaderCircle } from 'lucide-react';
import { Popover } from 'radix-ui';
import type { ReactElement, ReactNode } from 'react';
import { fetchApi } from '@/components/api/client';
import { minute } from '@/contract/duration';
import { type ButtonLook, classesOf } from './button';
import { Notice } from './notice';

/** Fetches the whole file before saving it. With a plain link, the page would never learn of a failure. */
async function saveFile(href: string): Promise<void> {
  const response = await fetchApi(href);
  const file = await response.blob().catch(() => {
    throw new Error('It broke off before the end, so nothing was saved. Try again.');
  });
  const link = document.createElement('a');
  link.href = URL.createObjectURL(file);
  link.download = /filename="(.+)"/.exec(response.headers.get('content-disposition') ?? '')?.[1] ?? '';
  link.click();
  // The browser does not say when it has finished saving.
  setTimeout(() => URL.revokeObjectURL(link.href), minute);
}

type DownloadRequest = UseMutationResult<void, Error, string>;

/** `mutate` takes the file's address, from `downloadUrl`. */
export function useDownload(): DownloadRequest {
  return useMutation({ mutationFn: saveFile });
}

/** Says why a download failed, below the control that started it. */
export function DownloadFailure({
  download,
  children,
}: {
  download: DownloadRequest;
  children: ReactElement;
}): ReactNode {
  return (
    <Popover.Root open={download.isError} onOpenChange={() => download.reset()}>
      <Popover.Anchor asChild>{children}</Popover.Anchor>
      <Popover.Portal>
        <Popover.Content
          aria-label="The download failed"
          align="end"
          sideOffset={6}
          collisionPadding={12}
          onOpenAutoFocus={(event) => event.preventDefault()}
          onFocusOutside={(event) => event.preventDefault()}
          className="z-50 w-96 max-w-[calc(100vw-1.5rem)] rounded-lg border bg-surface p-1 shadow-xl outline-none"
        >
          <Notice tone="bad" role="alert" title="The download failed">
            {download.error?.message}
          </Notice>
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}

export function DownloadButton(props: ButtonLook & { href: string; children: ReactNode }): ReactNode {
  const download = useDownload();
  return (
    <DownloadFailure download={download}>
      <a
        href={props.href}
        download
        aria-busy={download.isPending}
        onClick={(event) => {
          event.preventDefault();
          if (!download.isPending && event.detail <= 1) download.mutate(props.href);
        }}
        className={classesOf(props)}
      >
        {download.isPending ? (
          <LoaderCircle aria-hidden className="motion-safe:animate-spin" />
        ) : (
          <Download aria-hidden />
        )}
        {props.children}
      </a>
    </DownloadFailure>
  );
}
