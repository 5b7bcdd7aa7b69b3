#pragma once

#include "protocol/admin/call.h"

// admin.cc says which request each of these answers.
namespace cellar::admin {

// console_activity.cc
Task<> ListHotRows(const Call& call);
Task<> ListConnections(const Call& call);

// console_keys.cc
Task<> ListBucketsOfType(const Call& call);
Task<> ListKeysOfBucket(const Call& call);
Task<> GetValue(const Call& call);

// console_pages.cc
Task<> RedirectToConsole(const Call& call);
Task<> GetConsoleFile(const Call& call);

// console_tables.cc
Task<> ListTables(const Call& call);
Task<> DescribeTable(const Call& call);
Task<> ListRows(const Call& call);

// metrics.cc
Task<> GetMetrics(const Call& call);

// peers.cc
Task<> GetSites(const Call& call);
Task<> RetireSite(const Call& call);
Task<> AnswerPeer(const Call& call);

// backups.cc
Task<> StartBackup(const Call& call);
Task<> DescribeBackup(const Call& call);

// status.cc
Task<> GetStatus(const Call& call);
Task<> GetEngineStatus(const Call& call);

// setup.cc
Task<> CheckHealth(const Call& call);
Task<> ListTypes(const Call& call);
Task<> CreateType(const Call& call);
Task<> EnableTokens(const Call& call);

}  // namespace cellar::admin
