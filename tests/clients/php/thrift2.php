<?php
// Uses a table through Thrift 2 and prints what it saw.

use Hbase2\{TColumnFamilyDescriptor, TColumnIncrement, TColumnValue, TDelete, TGet, THBaseServiceClient};
use Hbase2\{TIncrement, TPut, TScan, TTableDescriptor, TTableName};

require __DIR__ . '/connect.php';

function put(string $row, string $value, ?int $timestamp = null): TPut
{
    $cell = new TColumnValue(['family' => 'f', 'qualifier' => 'a', 'value' => $value]);
    return new TPut(['row' => $row, 'columnValues' => [$cell], 'timestamp' => $timestamp]);
}

$client = new THBaseServiceClient($protocol);
$seen = [];

$name = new TTableName(['qualifier' => $table]);
$family = new TColumnFamilyDescriptor(['name' => 'f', 'maxVersions' => 3]);
$client->createTable(new TTableDescriptor(['tableName' => $name, 'columns' => [$family]]), []);
$seen['versions'] = $client->getTableDescriptor($name)->columns[0]->maxVersions;

$puts = array_map(fn (int $number) => put(sprintf('row%02d', $number), "\x00\xff" . chr($number), 10), range(0, 19));
$client->putMultiple($table, $puts);
$get = new TGet(['row' => 'row01']);
$seen['row'] = array_map(
    fn ($cell) => [$cell->family, $cell->qualifier, bin2hex($cell->value), $cell->timestamp],
    $client->get($table, $get)->columnValues
);
// PHP's compact protocol gives the booleans of a list as the bytes 1 and 2.
$found = $client->existsAll($table, [$get, new TGet(['row' => 'missing'])]);
$seen['exists'] = array_map(fn ($value) => (int) $value === 1, $found);

$amount = new TColumnIncrement(['family' => 'f', 'qualifier' => 'n', 'amount' => -(2 ** 40)]);
$counter = $client->increment($table, new TIncrement(['row' => 'counter', 'columns' => [$amount]]));
$seen['counter'] = bin2hex($counter->columnValues[0]->value);
$seen['first claim'] = $client->checkAndPut($table, 'lock', 'f', 'a', null, put('lock', 'me'));
$seen['second claim'] = $client->checkAndPut($table, 'lock', 'f', 'a', null, put('lock', 'you'));
$seen['released'] = $client->checkAndDelete($table, 'lock', 'f', 'a', 'me', new TDelete(['row' => 'lock']));

$scanner = $client->openScanner($table, new TScan(['stopRow' => 'row', 'reversed' => true]));
while ($results = $client->getScannerRows($scanner, 16)) {
    foreach ($results as $result) {
        $seen['scanned'][] = $result->row;
    }
}
$client->closeScanner($scanner);
$seen['closed scanner'] = thrownBy(fn () => $client->getScannerRows($scanner, 1));

$client->disableTable($name);
$client->deleteTable($name);
$seen['dropped table'] = thrownBy(fn () => $client->get($table, $get));

echo json_encode($seen, JSON_THROW_ON_ERROR);
