<?php
// Uses a table through Thrift 1 and prints what it saw.

use Hbase1\{BatchMutation, ColumnDescriptor, HbaseClient, Mutation, TScan};

require __DIR__ . '/connect.php';

$client = new HbaseClient($protocol);
$seen = [];

$families = [new ColumnDescriptor(['name' => 'f:'])];
$client->createTable($table, $families);
$seen['created twice'] = thrownBy(fn () => $client->createTable($table, $families));

$batches = array_map(fn (int $number) => new BatchMutation([
    'row' => sprintf('row%02d', $number),
    'mutations' => [new Mutation(['column' => 'f:a', 'value' => "\x00\xff" . chr($number)])],
]), range(0, 19));
$client->mutateRowsTs($table, $batches, 10, []);
$columns = $client->getRow($table, 'row01', [])[0]->columns;
$seen['row'] = array_map(fn ($cell) => [bin2hex($cell->value), $cell->timestamp], $columns);

$seen['counter'] = $client->atomicIncrement($table, 'counter', 'f:n', -(2 ** 40));
$claim = new Mutation(['column' => 'f:owner', 'value' => 'me']);
$seen['first claim'] = $client->checkAndPut($table, 'lock', 'f:owner', null, $claim, []);
$seen['second claim'] = $client->checkAndPut($table, 'lock', 'f:owner', null, $claim, []);
$seen['row before'] = array_map(fn ($cell) => bin2hex($cell->value), $client->getRowOrBefore($table, 'row01x', 'f'));

$scanner = $client->scannerOpenWithScan($table, new TScan(['startRow' => 'row']), []);
while ($results = $client->scannerGetList($scanner, 16)) {
    foreach ($results as $result) {
        $seen['scanned'][] = $result->row;
    }
}
$client->scannerClose($scanner);
$seen['closed scanner'] = thrownBy(fn () => $client->scannerGet($scanner));

$client->disableTable($table);
$client->deleteTable($table);
$seen['dropped table'] = thrownBy(fn () => $client->getRow($table, 'row01', []));

echo json_encode($seen, JSON_THROW_ON_ERROR);
