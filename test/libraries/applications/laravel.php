<?php
require __DIR__ . '/commands.php';
require 'Illuminate/autoload.php';
error_reporting(E_ALL & ~E_DEPRECATED);

use Illuminate\Contracts\Debug\ExceptionHandler;
use Illuminate\Queue\Console\WorkCommand;
use Illuminate\Support\Facades\{Facade, Queue};
use Symfony\Component\Console\{Input\ArrayInput, Output\NullOutput};

class OrderPaid
{
    public $tries = 2;
    public function __construct(public string $order, public ?int $retryUntil = null) {}
    public function handle(): void { handle($this->order); }
}

class Unreported extends Illuminate\Foundation\Exceptions\Handler
{
    public function report(Throwable $error) {}
}

$app = new Illuminate\Foundation\Application(__DIR__);
$app->instance('config', new Illuminate\Config\Repository([
    'cache' => ['default' => 'array', 'stores' => ['array' => ['driver' => 'array']]],
    'logging' => ['default' => 'null', 'channels' => ['null' => ['driver' => 'monolog', 'handler' => Monolog\Handler\NullHandler::class]]],
    'database' => ['default' => 'pgsql', 'connections' => ['pgsql' => ['driver' => 'pgsql', 'url' => $url]]],
    'queue' => [
        'default' => 'database',
        'connections' => ['database' => ['driver' => 'database', 'table' => 'jobs', 'queue' => 'default', 'retry_after' => 90]],
        'failed' => ['driver' => 'database-uuids', 'database' => 'pgsql', 'table' => 'failed_jobs'],
    ],
]));
$app->singleton(ExceptionHandler::class, Unreported::class);
Facade::setFacadeApplication($app);
foreach (['Bus', 'Cache', 'Database', 'Queue'] as $part) {
    $app->register("Illuminate\\$part\\{$part}ServiceProvider");
}
$app->boot();

if ($command === 'setup') {
    // The framework's own migrations, filled in as `queue:table` and `queue:failed-table` do.
    foreach (['jobs' => 'Jobs', 'failed_jobs' => 'FailedJobs'] as $table => $class) {
        $stub = file_get_contents("Illuminate/Queue/Console/stubs/$table.stub", true);
        eval('?>' . strtr($stub, ['{{table}}' => $table, '{{tableClassName}}' => $class]));
        (new ("Create{$class}Table"))->up();
    }
} elseif ($command === 'send' || $command === 'send-expired') {
    foreach ($orders as $order) {
        Queue::push(new OrderPaid($order, $command === 'send' ? null : time() - 60));
    }
} elseif ($command === 'claim') {
    Queue::pop();
} elseif ($command === 'work') {
    $work = new WorkCommand($app['queue.worker'], $app['cache.store']);
    $work->setLaravel($app);
    $work->run(new ArrayInput(['--stop-when-empty' => true, '--sleep' => 0]), new NullOutput());
}
