<?php
require __DIR__ . '/commands.php';
require 'Doctrine/DBAL/autoload.php';
require 'Psr/Container/autoload.php';
require 'Symfony/Component/EventDispatcher/autoload.php';
require 'Symfony/Component/Messenger/autoload.php';

use Doctrine\DBAL\DriverManager;
use Symfony\Component\EventDispatcher\EventDispatcher;
use Symfony\Component\Messenger\Bridge\Doctrine\Transport\{DoctrineTransport, PostgreSqlConnection};
use Symfony\Component\Messenger\Event\WorkerRunningEvent;
use Symfony\Component\Messenger\EventListener as Listener;
use Symfony\Component\Messenger\Handler\HandlersLocator;
use Symfony\Component\Messenger\Middleware\{FailedMessageProcessingMiddleware, HandleMessageMiddleware};
use Symfony\Component\Messenger\Retry\MultiplierRetryStrategy;
use Symfony\Component\Messenger\Transport\Serialization\PhpSerializer;
use Symfony\Component\Messenger\{Envelope, MessageBus, Worker};

class OrderPaid
{
    public function __construct(public string $order) {}
}

/** Gives the same service for any transport's name. */
class Always implements Psr\Container\ContainerInterface
{
    public function __construct(private object $service) {}
    public function get($id): object { return $this->service; }
    public function has($id): bool { return true; }
}

$doctrine = DriverManager::getConnection([
    'driver' => 'pdo_pgsql',
    'host' => $database['host'],
    'port' => $database['port'],
    'user' => $database['user'],
    'password' => $database['pass'] ?? null,
    'dbname' => substr($database['path'], 1),
]);
$transport = fn (string $queue) => new DoctrineTransport(new PostgreSqlConnection(['queue_name' => $queue], $doctrine), new PhpSerializer());
$async = $transport('async');

if ($command === 'setup') {
    $async->setup();
} elseif ($command === 'send') {
    foreach ($orders as $order) {
        $async->send(new Envelope(new OrderPaid($order)));
    }
} elseif ($command === 'claim') {
    $async->get();
} elseif ($command === 'work') {
    $events = new EventDispatcher();
    $events->addSubscriber(new Listener\AddErrorDetailsStampListener());
    $events->addSubscriber(new Listener\SendFailedMessageForRetryListener(new Always($async), new Always(new MultiplierRetryStrategy(1, 0))));
    $events->addSubscriber(new Listener\SendFailedMessageToFailureTransportListener(new Always($transport('failed'))));
    $events->addListener(WorkerRunningEvent::class, fn ($event) => $event->isWorkerIdle() && $event->getWorker()->stop());
    $handlers = new HandlersLocator([OrderPaid::class => [fn (OrderPaid $message) => handle($message->order)]]);
    $bus = new MessageBus([new FailedMessageProcessingMiddleware(), new HandleMessageMiddleware($handlers)]);
    (new Worker(['async' => $async], $bus, $events))->run(['sleep' => 0]);
}
