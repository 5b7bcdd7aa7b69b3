<?php
// Stores places under the key (region, height, latitude), then scans one region from 100 m below the sea upward.
// It needs Apache Thrift's PHP library (Debian's php-thrift); docs/keys.md has the key format.
//
//   thrift --gen php idl/hbase2.thrift
//   php ordered_keys.php /usr/lib/php gen-php [HOST:PORT]

declare(strict_types=1);

use Hbase2\{TColumnFamilyDescriptor, TColumnValue, THBaseServiceClient, TPut, TScan, TTableDescriptor, TTableName};
use Thrift\Protocol\TBinaryProtocol;
use Thrift\Transport\{TBufferedTransport, TSocket};

[, $library, $generated, $address] = $argv + [3 => '127.0.0.1:9090'];

spl_autoload_register(function (string $class) use ($library, $generated): void {
    $path = strtr($class, '\\', '/') . '.php';
    require str_starts_with($path, 'Thrift/') ? $library . substr($path, strlen('Thrift')) : "$generated/$path";
});

function stringPart(string $text): string
{
    return str_replace("\0", "\0\xff", $text) . "\0\1";
}

// PHP_INT_MIN is the top bit alone.
function int64Part(int $number): string
{
    return pack('J', $number ^ PHP_INT_MIN);
}

function doublePart(float $number): string
{
    // Adding zero turns -0.0 into 0.0.
    $bits = is_nan($number) ? 0x7ff8 << 48 : unpack('J', pack('E', $number + 0.0))[1];
    return pack('J', $number < 0 ? ~$bits : $bits ^ PHP_INT_MIN);
}

/** @return array{string, int, float} */
function decode(string $key): array
{
    [1 => $height, 2 => $bits] = unpack('J2', substr($key, -16));
    $latitude = unpack('E', pack('J', $bits < 0 ? $bits ^ PHP_INT_MIN : ~$bits))[1];
    return [str_replace("\0\xff", "\0", substr($key, 0, -18)), $height ^ PHP_INT_MIN, $latitude];
}

function prefixEnd(string $prefix): string
{
    $kept = rtrim($prefix, "\xff");
    return $kept === '' ? '' : substr($kept, 0, -1) . chr(ord($kept[-1]) + 1);
}

function place(string $region, int $height, float $latitude, string $name): TPut
{
    return new TPut([
        'row' => stringPart($region) . int64Part($height) . doublePart($latitude),
        'columnValues' => [new TColumnValue(['family' => 'info', 'qualifier' => 'name', 'value' => $name])],
    ]);
}

[$host, $port] = explode(':', $address);
$socket = new TSocket($host, (int) $port);
$socket->setRecvTimeout(30000);
$transport = new TBufferedTransport($socket);
$client = new THBaseServiceClient(new TBinaryProtocol($transport));
$transport->open();

$table = new TTableName(['qualifier' => 'places']);
if (!$client->tableExists($table)) {
    $family = new TColumnFamilyDescriptor(['name' => 'info']);
    $client->createTable(new TTableDescriptor(['tableName' => $table, 'columns' => [$family]]), []);
}

$client->putMultiple('places', [
    place('Elm', 2022, 17.8, 'peak'),
    place('Elm', 9, 13.5, 'north well'),
    place('Elm', 9, -0.5, 'south well'),
    place('Elm', -30, 18.7, 'shaft'),
    place('Elm', -250, 18.7, 'deep shaft'),
    place('Elmwood', 41, 6.5, 'harbour'),
]);

$region = stringPart('Elm');
$scan = new TScan(['startRow' => $region . int64Part(-100), 'stopRow' => prefixEnd($region)]);
$scanner = $client->openScanner('places', $scan);
try {
    while ($rows = $client->getScannerRows($scanner, 100)) {
        foreach ($rows as $row) {
            echo implode(' ', [...decode($row->row), $row->columnValues[0]->value]), "\n";
        }
    }
} finally {
    $client->closeScanner($scanner);
}
