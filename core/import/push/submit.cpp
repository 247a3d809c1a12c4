#include "import/push/submit.hpp"

#include <fmt/core.h>

#include "base/text/text.hpp"
#include "base/text/wording.hpp"
#include "feed/read/json/json_scanner.hpp"
#include "import/push/free_records.hpp"
#include "import/push/single_records.hpp"
#include "model/request_error.hpp"

namespace pricefeed {
namespace {

using Value = JsonScanner::Value;

/// Calls `visit(scanner, value)` for each value inside the array, which counts as received if it is a record.
template <class Visit>
void scan_array(const FeedText& text, Submission& submission, const Visit& visit) {
  JsonScanner scanner(text);
  if (scanner.next() != Value::array) {
    refuse_json(text, scanner.offset(), "an array of records is expected");
  }
  submission.received = 0;
  for (Value value = scanner.next(); value != Value::none; value = scanner.next()) {
    if (scanner.depth() == 0) {
      refuse_json(text, scanner.offset(), "nothing may follow the array");
    }
    if (scanner.depth() == 1 && ++submission.received > most_submitted_records) {
      throw Refusal(Code::feed_too_large,
                    fmt::format("There are over {} records.", grouped(most_submitted_records)));
    }
    visit(scanner, value);
  }
}

/// Counting is much quicker than storing, so a body that could be over the limit is counted first.
void check_count(const File& body, Submission& submission) {
  if (constexpr std::int64_t least_bytes_each = 2;
      body.status().st_size > most_submitted_records * least_bytes_each) {
    scan_array(FeedText(body, "UTF-8", ""), submission, [](JsonScanner& scanner, Value value) {
      if (value == Value::object) {
        scanner.take_object();
      }
    });
  }
}

/// Calls `take(record, text)` until it throws std::invalid_argument, and counts the rest. Returns how many
/// were taken.
template <class Take>
std::int64_t read_records(const File& body, Submission& submission, const Take& take) {
  const FeedText text(body, "UTF-8", "");
  std::int64_t taken = 0;
  scan_array(text, submission, [&](JsonScanner& scanner, Value value) {
    const std::string_view bytes = value == Value::object ? scanner.take_object() : "null";
    Json record;
    try {
      record = Json::parse(bytes);
    } catch (const std::invalid_argument& error) {
      refuse_json(text, scanner.offset(),
                  fmt::format("in record {}, which starts there, {}", submission.received, error.what()));
    }
    try {
      if (submission.fault.empty()) {
        value == Value::object ? take(record, bytes) : throw std::invalid_argument("is no JSON object");
        ++taken;
      }
    } catch (const std::invalid_argument& error) {
      submission.fault = fmt::format("Record {} {}.", submission.received, error.what());
    }
  });
  return taken;
}

}  // namespace

std::string feed_for(const EntityMapping& mapping) {
  const std::string& origin = mapping.origin_code.value().origin;
  return ascii_lower(mapping.type) == (origin == catalog_id ? "/product" : "/offer") ? origin : mapping.type;
}

ShopPointer submission_target(Store& store, const Settings& settings, const EntityMapping& mapping) {
  const std::string feed = feed_for(mapping);
  ShopPointer shop = push_target(store, settings, feed);
  if (!shop && feed != mapping.type) {
    throw RequestError("The origin of offers is a shop with push = true, and there is no shop \"{}\".",
                       printable(feed));
  }
  return shop;
}

void submit(Store& store, const Settings& settings, const EntityMapping& mapping, const File& body,
            const ImportOptions& options, Submission& submission) {
  const std::string feed = feed_for(mapping);
  const ShopPointer shop = submission_target(store, settings, mapping);
  check_count(body, submission);
  const FeedLock turn(store.folder(), feed, options.stop, FeedLock::Kind::turn);
  if (shop) {
    Delta delta(store.folder().of_feed(feed));
    if (read_records(body, submission, [&](const Json& record, std::string_view text) {
          delta.add(mapping.id_in(record), text);
        }) > 0) {
      submission.report = run_import(store, *shop, {from::Push{&delta}}, options);
    }
    submission.fault = delta.fault.empty() ? submission.fault : delta.fault;
    submission.accepted = submission.report.reasons.empty() ? delta.size() : 0;
    return;
  }
  FreeRecords records(store, feed, most_submitted_records, options);
  const std::int64_t taken = read_records(body, submission, [&](const Json& record, std::string_view) {
    auto [code, json] = mapping.map(record);
    records.put(code, std::move(json));
  });
  submission.report.counts = records.commit(std::nullopt);
  submission.accepted = taken;
}

}  // namespace pricefeed
