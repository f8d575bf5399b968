<?php
// As commands.js. Debian's libraries are on PHP's include path.
[, $url, $command] = $argv;
$orders = array_slice($argv, 3);
$database = parse_url($url);
date_default_timezone_set('UTC');

function handle(string $order): void
{
    if (in_array($order, $GLOBALS['orders'], true)) {
        throw new RuntimeException('broker is down');
    }
    echo "delivered $order\n";
}
