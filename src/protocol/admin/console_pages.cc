#include <algorithm>

#include "protocol/admin/console_files.h"
#include "protocol/admin/handlers.h"

namespace cellar::admin {
namespace {

// Only the console's own files run, nothing is sent anywhere else, and no script can turn text into markup.
constexpr std::string_view kPolicy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'";

std::string_view TypeOf(std::string_view name) {
  if (name.ends_with(".js")) return "text/javascript; charset=utf-8";
  if (name.ends_with(".css")) return "text/css; charset=utf-8";
  return name.ends_with(".svg") ? "image/svg+xml" : "text/html; charset=utf-8";
}

}  // namespace

// Relative, like all of the console's addresses, so that it works under any path of a proxy.
Task<> RedirectToConsole(const Call& call) {
  call.response.SetText(302, "the console is at /console/");
  call.response.headers.emplace_back("Location", "console/");
  co_return;
}

Task<> GetConsoleFile(const Call& call) {
  const std::span<const ConsoleFile> files = ConsoleFiles();
  const std::string_view name = call.name.empty() ? std::string_view("index.html") : call.name;
  const auto file = std::ranges::find(files, name, &ConsoleFile::name);
  if (file == files.end()) throw net::HttpError(404, "the console has no file {}", Quoted(name));
  call.SetContentType(TypeOf(name));
  call.response.headers.emplace_back("Content-Security-Policy", kPolicy);
  call.response.headers.emplace_back("Cross-Origin-Opener-Policy", "same-origin");
  call.response.body.Append(file->text);
  co_return;
}

}  // namespace cellar::admin
