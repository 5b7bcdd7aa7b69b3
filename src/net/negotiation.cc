#include "net/negotiation.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <charconv>
#include <vector>

#include "net/http_target.h"

namespace cellar::net {
namespace {

// The value without its parameters.
std::string_view TokenOf(std::string_view value) {
  value = value.substr(0, value.find(';'));
  value.remove_prefix(std::min(value.find_first_not_of(" \t"), value.size()));
  return value.substr(0, value.find_last_not_of(" \t") + 1);
}

double QualityOf(std::string_view item) {
  double quality = 1;
  for (size_t at = item.find(';'); at != std::string_view::npos; at = item.find(';', at + 1)) {
    const std::string_view parameter = TokenOf(item.substr(at + 1));
    if (Names(parameter.substr(0, 2), "q=")) {
      std::from_chars(parameter.data() + 2, parameter.data() + parameter.size(), quality);
    }
  }
  return quality;
}

enum class Match : uint8_t { kNone, kAnything, kSameType, kExact };

Match MatchOf(std::string_view range, std::string_view offer) {
  if (Names(range, offer)) return Match::kExact;
  if (range == "*/*" || range == "*") return Match::kAnything;
  const bool same_type =
      range.ends_with("/*") && Names(range.substr(0, range.size() - 2), offer.substr(0, offer.find('/')));
  return same_type ? Match::kSameType : Match::kNone;
}

// Greater is better.
struct Liking {
  double quality = 0;
  Match match = Match::kNone;
  size_t items_after = 0;

  auto operator<=>(const Liking&) const = default;
};

// The most specific item that covers an offer speaks for it.
Liking LikingOf(std::span<const std::string_view> items, std::string_view offer) {
  Liking liking;
  for (size_t items_after = items.size(); const std::string_view item : items) {
    --items_after;
    const Match match = MatchOf(TokenOf(item), offer);
    if (match > liking.match) liking = {QualityOf(item), match, items_after};
  }
  return liking;
}

}  // namespace

bool Names(std::string_view header, std::string_view token) {
  return std::ranges::equal(TokenOf(header), token, {}, absl::ascii_tolower, absl::ascii_tolower);
}

std::optional<size_t> ChooseMediaType(std::string_view accept, std::span<const std::string_view> offers) {
  const std::vector<std::string_view> items = Split(accept.empty() ? "*/*" : accept, ',');
  std::optional<size_t> chosen;
  Liking best;
  for (size_t index = 0; index < offers.size(); ++index) {
    if (offers[index].empty()) continue;
    if (const Liking liking = LikingOf(items, offers[index]); liking.quality > 0 && liking > best) {
      chosen = index;
      best = liking;
    }
  }
  return chosen;
}

bool AcceptsGzip(std::string_view accept_encoding) {
  if (accept_encoding.empty()) return false;
  const Liking liking = LikingOf(Split(accept_encoding, ','), "gzip");
  return liking.match == Match::kExact && liking.quality > 0;
}

}  // namespace cellar::net
