# The mapping as released. Stored approvals are recognized by its hash, so never edit it.
library: DotNetCore.CAP
version: 10.0.1
evidence: read
schema: cap
table: published
parameters:
  maxRetries:
    type: count
    default: 50
    about: the application's FailedRetryCount
  version:
    type: text
    about: the application's Version option, to leave out the rows of others
source:
  columns:
    createdAt: '"Added"'
    dueAt: case when "StatusName" in ('Delayed', 'Queued') then "ExpiresAt" end
    messageId: '"Id"'
    type: '"Name"'
    attempts: '"Retries"'
    error: "replace(substring(\"Content\" from '\"cap-exception\":
      ?(\"(?:[^\"\\\\[:cntrl:]]|\\\\[\"\\\\/bfnrt]|\\\\u[0-9A-Fa-f]{4})*\")'), '\\u0000', '\\uFFFD')::json #>>
      '{}'"
    payload: '"Content"'
  states:
    pending:
      '"StatusName" in (''Scheduled'', ''Delayed'', ''Queued'') or "StatusName" = ''Failed'' and "Retries" <
      {{maxRetries}}'
    dead: '"StatusName" = ''Failed'' and "Retries" >= {{maxRetries}}'
    sent: '"StatusName" = ''Succeeded'''
  replay:
    set:
      - '"StatusName" = ''Scheduled'''
      - '"Retries" = 0'
      - '"ExpiresAt" = null'
    from:
      retrying:
        unavailable: CAP has no due time to bring forward. It retries every minute.
variants:
  - given: version
    source:
      where: '"Version" = {{version}}'
