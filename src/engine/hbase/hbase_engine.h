#pragma once

#include <memory>

#include "base/thread_pool.h"
#include "engine/engine.h"
#include "engine/hbase/options.h"

namespace cellar::hbase {

// Keeps tables in an Apache HBase cluster, and nothing of its own. Durable means in HBase's log.
//
// Throws if the cluster cannot be reached within the options' timeout.
std::unique_ptr<Engine> Connect(const Options& options, ThreadPool& pool);

}  // namespace cellar::hbase
