#include "web/subjects.hpp"

#include "base/text/wording.hpp"
#include "model/request_error.hpp"
#include "operate/inspect/override_words.hpp"
#include "store/review/ignores.hpp"
#include "web/parts.hpp"

namespace pricefeed::web {
namespace {

/// Something about a subject that an action relies on.
struct Fact {
  Hash value;
  std::string news;  ///< What to say when that has changed.
};

std::string name_of(const Subject& subject) {
  return subject.id.empty() ? subject.shop
                            : fmt::format("{} {}", subject.is_offer() ? subject.shop : "The product",
                                          printable(subject.id, 60));
}

std::vector<Fact> facts_about(Visit& visit, const Subject& subject, const Offer* as_shown = nullptr) {
  Store& store = visit.store();
  const std::string name = name_of(subject);
  if (subject.id.empty()) {
    return {{subject.is_strict ? static_cast<Hash>(store.records().last_position(subject.shop)) : 0,
             fmt::format("The offers of {} have meanwhile changed.", name)}};
  }
  const FeedState feed = store.feeds().state_of(subject.shop);
  const StoredRecord record = store.records().current(feed.key, subject.id).value_or(StoredRecord{});
  const Offer& offer = as_shown != nullptr ? *as_shown : record.version.offer;
  const Hash article = hash_of(offer.title, hash_of(offer.brand, hash_of(offer.gtin, hash_of(offer.mpn))));
  if (!subject.is_offer()) {
    return {{subject.is_strict ? digest_of(offer) : article,
             record.head.digest
                 ? fmt::format("{} has meanwhile changed, and is now \"{}\".", name, printable(offer.title))
                 : name + " has meanwhile left the catalogue."}};
  }
  const std::string& product = record.head.product;
  const std::vector<Ignore> ignores = Ignores(store).covering(feed.key, offer);
  const Terms terms = Terms::of(offer);
  const std::string prices = fmt::format("{} {} {} {}", terms.price.e4, terms.sale_price.e4, offer.currency,
                                         record.head.offline.bits);
  return {{article,
           fmt::format("The shop has meanwhile changed or removed {}, so it may be another article.", name)},
          {subject.is_strict ? hash_of(prices) : 0,
           fmt::format("The price of {} has meanwhile changed or been judged anew. It is {}, and {}.", name,
                       price_text(as_published(offer, visit.now)),
                       record.offline_reason(feed, visit.now) ? "not online" : "online")},
          {hash_of(product), fmt::format("{} is meanwhile on {}.", name,
                                         product.empty() ? "no product" : "product " + printable(product))},
          {ignores.size(), ignores.empty() ? name + " is no longer ignored."
                                           : fmt::format("{} has meanwhile been ignored by {}.", name,
                                                         printable(ignores.back().by.who))}};
}

/// Empty for what is no obstacle to another action, such as an import.
std::string deed_in_words(const Override& entry) {
  const std::string detail = printable(entry.detail);
  switch (entry.action) {
    case Action::block: return "blocked";
    case Action::unblock: return "released";
    case Action::match_pin: return "pinned to " + detail;
    case Action::match_forbid: return "forbidden for " + detail;
    case Action::match_create: return "made the product " + detail;
    case Action::match_ignore: return entry.offer.empty() ? "" : "ignored";
    case Action::match_clear: return entry.offer.empty() ? "" : "cleared of a decision";
    case Action::match_undo:
    case Action::undo: return "put back as it was";
    case Action::match_discard: return "discarded";
    case Action::product_edit:
    case Action::edit: return "edited";
    case Action::product_merge: return "merged into " + detail;
    case Action::pause: return "paused";
    case Action::resume: return "resumed";
    case Action::rollback: return "rolled back " + detail;
    case Action::remove: return "removed";
    case Action::move_out: return "moved to another server";
    case Action::move_in: return "moved here";
    case Action::waive: return "given a waiver for " + detail;
    case Action::snooze: return "snoozed";
    case Action::approve:
    case Action::import: break;
  }
  return "";
}

/// `17 strict 3fa2.c81b acme K-1`
struct Stamp {
  explicit Stamp(std::string_view text) {
    const std::vector<std::string_view> words = split(text, " ");
    if (words.size() < 4 || !parse_integer(words[0])) {
      throw PageError(400, "The form does not say what its page showed. Load the page again.");
    }
    last_override = parse_integer(words[0]).value();
    facts = split(words[2], ".");
    subject = {std::string(words[3]), words.size() > 4 ? std::string(words[4].begin(), text.end()) : "",
               words[1] == "strict"};
  }

  std::int64_t last_override;
  std::vector<std::string_view> facts;
  Subject subject;
};

std::string hash_text(const Fact& fact) {
  return fmt::format("{:x}", fact.value);
}

}  // namespace

std::string Stamper::operator()(const Subject& subject, const Offer* as_shown) const {
  return fmt::format("{} {} {} {} {}", last_override_, subject.is_strict ? "strict" : "lax",
                     joined(facts_about(visit_, subject, as_shown), ".", hash_text), subject.shop,
                     subject.id);
}

std::vector<std::string> stamps_in(const Visit& visit) {
  std::vector<std::string> stamps;
  for (const auto& [name, value] : visit.fields()) {
    name == "shown" && find_invalid_utf8(value) == std::string::npos ? stamps.push_back(value) : void();
  }
  return stamps;
}

std::vector<Subject> subjects_in(const Visit& visit) {
  std::vector<Subject> subjects;
  std::ranges::transform(stamps_in(visit), std::back_inserter(subjects),
                         [](const std::string& text) { return Stamp(text).subject; });
  return subjects;
}

std::vector<Subject> offers_in(const Visit& visit) {
  std::vector<Subject> offers = subjects_in(visit);
  std::erase_if(offers, std::not_fn(&Subject::is_offer));
  return offers;
}

void refuse_if_stale(Visit& visit) {
  Store& store = visit.store();
  const Transaction snapshot = store.snapshot();
  for (const std::string& text : stamps_in(visit)) {
    const auto [last_override, shown, subject] = Stamp(text);
    for (const Override& entry :
         store.overrides().after(last_override, store.feeds().state_of(subject.shop).key, subject.id)) {
      if (const std::string deed = deed_in_words(entry); !deed.empty()) {
        throw RequestError("{} has meanwhile been {} {}.", name_of(subject), deed,
                           signed_on(entry, visit.settings().site.zone()));
      }
    }
    for (std::size_t at = 0; const Fact& fact : facts_about(visit, subject)) {
      if (at >= shown.size() || shown[at++] != hash_text(fact)) {
        throw RequestError("{}", fact.news);
      }
    }
  }
}

std::string offers_in_words(Visit& visit) {
  std::vector<std::string> names;
  for (const Subject& offer : offers_in(visit)) {
    const auto first =
        names.empty() ? visit.store().records().live(visit.store().feeds().state_of(offer.shop).key, offer.id)
                      : std::nullopt;
    names.push_back(name_of(offer) + (first && !first->title.empty()
                                          ? fmt::format(" \"{}\"", printable(first->title, 60))
                                          : ""));
  }
  return listed(names, 4);
}

}  // namespace pricefeed::web
