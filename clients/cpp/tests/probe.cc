// One client that obeys a command for each line of its input, so that a test can break things between and during calls.
// usage: cellar_client_probe TABLE FRAMED MAX_RETRIES TIMEOUT_MS BACKOFF_MS SERVER...

#include <atomic>
#include <future>
#include <iomanip>
#include <iostream>
#include <map>
#include <sstream>

#include "cellar/client.h"

namespace {

const cellar::Column kColumn{"f", "n"};

std::string Variable(const char* name) {
  const char* const value = std::getenv(name);
  return value ? value : "";
}

class Probe {
 public:
  Probe(const cellar::ClientOptions& options, const std::string& table)
      : client_(options), table_(client_.table(table)) {}

  std::string Obey(std::istream& words) {
    std::string command;
    std::string row;
    words >> command;
    if (command == "scan") return Scan(words);
    if (command == "take") return Take(words);
    if (command == "repeat") return Repeat(words);
    words >> row;
    return Call(command, row);
  }

 private:
  std::string Call(const std::string& command, const std::string& row) {
    const auto deduct = [](const std::optional<std::string>& balance) {
      return std::to_string(std::stoi(balance.value_or("0")) - 1);
    };
    if (command == "get") return table_.GetValue(row, kColumn).value_or("absent");
    if (command == "increment") return std::to_string(table_.Increment(row, kColumn));
    if (command == "append") return table_.Append(row, kColumn, "x");
    if (command == "update") return *table_.Update(row, kColumn, deduct);
    if (command == "claim") return std::to_string(table_.CheckAndPut(row, kColumn, std::nullopt, {{kColumn, "me"}}));
    if (command == "release") return std::to_string(table_.CheckAndDelete(row, kColumn, "me", cellar::WholeRow{}));
    if (command == "swap") return std::to_string(table_.CheckAndMutate(row, {kColumn}, Replacement()));
    if (command == "deduct") {
      const cellar::Bounds bounds{.min = 0, .format = cellar::CounterFormat::kDecimalText};
      const cellar::BoundedResult result = table_.IncrementWithin(row, kColumn, -1, bounds);
      return result.applied ? std::to_string(result.value) : "declined";
    }
    CallWithoutResult(command, row);
    return "done";
  }

  void CallWithoutResult(const std::string& command, const std::string& row) {
    const std::map<std::string, std::function<void()>> calls = {
        {"put", [&] { table_.Put(row, {{kColumn, "put"}}); }},
        {"put-many", [&] { table_.PutMany({{row, {{kColumn, "put"}}}, {row + "2", {{kColumn, "put"}}}}); }},
        {"delete", [&] { table_.Delete(row, cellar::WholeRow{}); }},
        {"delete-many", [&] { table_.DeleteMany({row, row + "2"}, cellar::WholeRow{}); }},
        {"mutate", [&] { table_.Mutate(row, Replacement()); }},
        {"create", [&] { client_.CreateTable(row, {{"f"}}); }},
        {"close", [&] { scanner_.reset(); }},
    };
    calls.at(command)();
  }

  static std::vector<cellar::Change> Replacement() { return {cellar::WholeRow{}, cellar::ColumnValue{kColumn, "new"}}; }

  // scan REVERSED LIMIT BATCH_ROWS ["FILTER"]
  std::string Scan(std::istream& words) {
    cellar::ScanOptions options;
    std::string filter;
    words >> options.reversed >> options.limit.emplace() >> options.batch_rows >> std::quoted(filter);
    if (!filter.empty()) options.filter = filter;
    scanner_ = table_.Scan(options);
    return "done";
  }

  // take COUNT
  std::string Take(std::istream& words) {
    int count = 0;
    words >> count;
    std::string keys;
    for (auto row = scanner_->begin(); row != scanner_->end() && count > 0; ++row, --count) keys += row->key + " ";
    return keys;
  }

  // repeat THREADS COUNT COMMAND ROW
  std::string Repeat(std::istream& words) {
    size_t threads = 0;
    size_t count = 0;
    std::string command;
    std::string row;
    words >> threads >> count >> command >> row;
    std::atomic<size_t> started = 0;
    std::vector<std::future<std::string>> workers(threads);
    for (std::future<std::string>& worker : workers) {
      worker = std::async(std::launch::async, [&] {
        std::string answers;
        while (started++ < count) answers += Call(command, row) + " ";
        return answers;
      });
    }
    std::string answers;
    for (std::future<std::string>& worker : workers) answers += worker.get();
    return answers;
  }

  cellar::Client client_;
  cellar::Table table_;
  std::optional<cellar::Scanner> scanner_;
};

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> arguments(argv, argv + argc);
  const std::chrono::milliseconds timeout(std::stoi(arguments.at(4)));
  const std::chrono::milliseconds backoff(std::stoi(arguments.at(5)));
  Probe probe({.servers = {arguments.begin() + 6, arguments.end()},
               .user = Variable("PROBE_USER"),
               .password = Variable("PROBE_PASSWORD"),
               .tls = {false, Variable("PROBE_CA"), Variable("PROBE_CERT"), Variable("PROBE_KEY")},
               .framed = arguments.at(2) == "1",
               .connect_timeout = timeout,
               .call_timeout = timeout,
               .max_retries = std::stoi(arguments.at(3)),
               .first_backoff = backoff,
               .longest_backoff = backoff * 50},
              arguments.at(1));
  for (std::string line; std::getline(std::cin, line); std::cout << '\n' << std::flush) {
    std::istringstream words(line);
    try {
      std::cout << probe.Obey(words);
    } catch (const cellar::OutcomeUnknown& error) {
      std::cout << "OutcomeUnknown " << error.what();
    } catch (const cellar::Unavailable& error) {
      std::cout << "Unavailable " << error.what();
    } catch (const cellar::Unsupported& error) {
      std::cout << "Unsupported " << error.what();
    } catch (const cellar::Denied& error) {
      std::cout << "Denied " << error.what();
    } catch (const cellar::Refused& error) {
      std::cout << "Refused " << error.what();
    }
  }
}
