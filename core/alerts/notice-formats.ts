import { Webhook } from 'standardwebhooks';
import type { Receiver } from '@/contract/config/alerts';
import type { Notice } from '@/db/schema/alerts';

export interface NoticeRequest {
  url: string;
  body: string;
  headers?: Record<string, string>;
}

const slackTextLength = 3000;
const pagerDutySummaryLength = 1024;

const cut = (text: string, length: number): string =>
  text.length > length ? `${text.slice(0, length - 1).toWellFormed()}…` : text;

/** Escapes &, < and >, so that users' text cannot become a mention or a link in Slack. */
function slackText(text: string): string {
  const escaped = text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  return cut(escaped, slackTextLength).replace(/&\w*…$/, '…');
}

function titleOf({ title, repeat, escalated }: Notice): string {
  return `${title}${repeat ? ' (reminder)' : escalated ? ' (escalated)' : ''}`;
}

function slackMessage(notice: Notice): object {
  const { status, severity, message, link, stakes } = notice;
  const heading = slackText(
    `${status === 'resolved' ? 'Resolved' : severity === 'critical' ? 'Critical' : 'Warning'} · ${titleOf(notice)}`,
  );
  const plain = (text: string): object => ({
    type: 'section',
    text: { type: 'plain_text', text, emoji: false },
  });
  const open = {
    type: 'section',
    text: { type: 'mrkdwn', text: `<${slackText(link)}|Open in Outbox Console>`, verbatim: true },
  };
  return {
    text: heading,
    mrkdwn: false,
    unfurl_links: false,
    blocks: [
      plain(heading),
      ...(status === 'firing' ? [plain(slackText(message))] : []),
      ...(stakes?.summary ? [plain(slackText(stakes.summary))] : []),
      open,
    ],
  };
}

/** Every notice of one alert has the same `dedup_key`, so a repeat opens no second incident. */
function pagerDutyEvent(notice: Notice, routingKey: string): object {
  const { alertId, status, kind, rule, source, severity, message, link, at, stakes } = notice;
  const event = { routing_key: routingKey, dedup_key: alertId };
  if (status === 'resolved') return { ...event, event_action: 'resolve' };
  return {
    ...event,
    event_action: 'trigger',
    payload: {
      summary: cut(
        [`${titleOf(notice)}.`, stakes?.summary, message].filter(Boolean).join(' '),
        pagerDutySummaryLength,
      ),
      source,
      severity,
      timestamp: at,
      class: rule ?? kind,
      custom_details: stakes,
    },
    links: [{ href: link, text: 'Open in Outbox Console' }],
  };
}

/**
 * Signed by the Standard Webhooks specification. Every attempt has the same id, so that a receiver can drop a
 * duplicate. A reminder has an id of its own.
 */
function signedWebhook(notice: Notice, { url, secret }: NonNullable<Receiver['webhook']>): NoticeRequest {
  const { at, status, ...data } = notice;
  const body = JSON.stringify({ type: `${notice.kind}.${status}`, timestamp: at, data });
  const id = `${notice.alertId}-${status}${notice.repeat ? `-${notice.repeat}` : ''}`;
  const sentAt = new Date();
  const timestamp = String(Math.floor(sentAt.getTime() / 1000));
  return {
    url,
    body,
    headers: {
      'webhook-id': id,
      'webhook-timestamp': timestamp,
      'webhook-signature': new Webhook(secret).sign(id, sentAt, body),
    },
  };
}

export function requestFor({ slack = '', pagerDuty, webhook }: Receiver, notice: Notice): NoticeRequest {
  if (webhook) return signedWebhook(notice, webhook);
  if (pagerDuty)
    return { url: pagerDuty.url, body: JSON.stringify(pagerDutyEvent(notice, pagerDuty.routingKey)) };
  return { url: slack, body: JSON.stringify(slackMessage(notice)) };
}
