<?php
// Reads the arguments LIBRARY GENERATED HOST PORT MODE TABLE, and sets $protocol and $table.

use Thrift\Protocol\{TBinaryProtocol, TBinaryProtocolAccelerated, TCompactProtocol};
use Thrift\Transport\{TBufferedTransport, TFramedTransport, THttpClient, TSocket};

[, $library, $generated, $host, $port, $mode, $table] = $argv;

spl_autoload_register(function (string $class) use ($library, $generated): void {
    $path = strtr($class, '\\', '/') . '.php';
    require str_starts_with($path, 'Thrift/') ? $library . substr($path, strlen('Thrift')) : "$generated/$path";
});

/** The class of the exception that a call throws. */
function thrownBy(callable $call): ?string
{
    try {
        $call();
    } catch (Exception $error) {
        return get_class($error);
    }
    return null;
}

[$framing, $encoding] = explode('-', $mode);
if ($encoding === 'accelerated' && !extension_loaded('thrift_protocol')) {
    throw new RuntimeException('the thrift_protocol extension is not loaded');
}

if ($framing === 'http') {
    $transport = new THttpClient($host, (int) $port, '/');
} else {
    $socket = new TSocket($host, (int) $port);
    $socket->setSendTimeout(60000);
    $socket->setRecvTimeout(60000);
    $transport = $framing === 'framed' ? new TFramedTransport($socket) : new TBufferedTransport($socket);
}
$protocol = match ($encoding) {
    'binary' => new TBinaryProtocol($transport),
    'accelerated' => new TBinaryProtocolAccelerated($transport),
    'compact' => new TCompactProtocol($transport),
};
$transport->open();
