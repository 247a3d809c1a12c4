#include <algorithm>
#include <map>

#include "api/rpc.hpp"
#include "base/json/json_writer.hpp"
#include "base/text/wording.hpp"
#include "feed/read/record.hpp"
#include "import/push/single_records.hpp"
#include "model/report_json.hpp"
#include "publish/change_stream.hpp"
#include "store/records/backdated.hpp"

namespace pricefeed::api {
namespace {

/// A call's parameters by name, however they were passed. Null counts as left out. Whatever is wrong with one
/// is an RpcError.
class RpcParams {
 public:
  /// `names` are in the order of their positions.
  RpcParams(const Json* params, const std::vector<std::string>& names);

  const Json* find(std::string_view name) const;
  const Json& at(std::string_view name) const;

  /// Text, or a number as it was written.
  std::string id(std::string_view name) const { return id_from(at(name), name); }
  static std::string id_from(const Json& value, std::string_view name);

  std::optional<std::int64_t> integer(std::string_view name, std::int64_t least, std::int64_t most) const;

  /// A fraction of a second is dropped.
  std::optional<Time> time(std::string_view name, Time latest) const;

  [[noreturn]] static void refuse(std::string_view name, std::string_view complaint);

 private:
  std::map<std::string, const Json*, std::less<>> values_;
};

RpcParams::RpcParams(const Json* params, const std::vector<std::string>& names) {
  for (std::size_t at = 0; params != nullptr && at < params->items.size(); ++at) {
    const Json& value = params->items[at];
    std::string name = params->is(Json::Kind::object) ? value.key
                       : at < names.size()            ? names[at]
                                                      : std::to_string(at + 1);
    // The methods differ in what they call a record's id, and each takes both.
    if (std::ranges::count(names, name) == 0 && (name == "prod_id" || name == "product_id")) {
      name = name == "prod_id" ? "product_id" : "prod_id";
    }
    if (std::ranges::count(names, name) == 0) {
      refuse(printable(params->is(Json::Kind::object) ? value.key : name),
             "is unknown. There are: " + listed(names));
    }
    values_[name] = value.is(Json::Kind::null) ? nullptr : &value;
  }
}

void RpcParams::refuse(std::string_view name, std::string_view complaint) {
  throw RpcError(RpcCode::invalid_params, fmt::format("The parameter {} {}.", name, complaint));
}

const Json* RpcParams::find(std::string_view name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? nullptr : found->second;
}

const Json& RpcParams::at(std::string_view name) const {
  if (find(name) == nullptr) {
    refuse(name, "is missing");
  }
  return *find(name);
}

std::string RpcParams::id_from(const Json& value, std::string_view name) {
  if (!value.is_text_or_number() || !is_fit_id(value.text)) {
    refuse(name, "must be text or a number, of 1 to 1,000 bytes and without control characters");
  }
  return value.text;
}

std::optional<std::int64_t> RpcParams::integer(std::string_view name, std::int64_t least,
                                               std::int64_t most) const {
  const Json* value = find(name);
  const auto number =
      value != nullptr && value->is(Json::Kind::number) ? parse_integer(value->text) : std::nullopt;
  if (value != nullptr && (number < least || number > most)) {
    refuse(name, fmt::format("must be a whole number from {} to {}", least, grouped(most)));
  }
  return number;
}

std::optional<Time> RpcParams::time(std::string_view name, Time latest) const {
  const Json* value = find(name);
  if (value == nullptr) {
    return std::nullopt;
  }
  const bool is_plain =
      value->is(Json::Kind::number) && value->text.find_first_of("eE-") == std::string::npos;
  const auto seconds = is_plain ? parse_integer(value->text.substr(0, value->text.find('.'))) : std::nullopt;
  if (!seconds || Time(Seconds(*seconds)) > latest) {
    refuse(name, fmt::format("must be seconds since the epoch, and not later than {}", to_iso(latest)));
  }
  return Time(Seconds(*seconds));
}

std::string feed_in(const RequestContext& call, const RpcParams& params) {
  std::string feed = params.id("feed_id");
  if (feed.size() > 200) {
    RpcParams::refuse("feed_id", "is over 200 bytes");
  }
  if (!call.reaches(feed)) {
    throw RpcError(RpcCode::forbidden, fmt::format("This token reaches only the shop {}.", call.grant.shop));
  }
  return feed;
}

std::string version_json(const RecordVersion& version) {
  return to_json(version);
}

std::string result_of(const RequestContext& call, const RecordName& name, const PushResult& pushed) {
  call.tell_alerts_of(name.feed);
  JsonObject result;
  result.text("status", pushed.status).number("version", pushed.version);
  if (!pushed.is_current) {
    result.flag("current", false);
  }
  if (!pushed.warnings.empty()) {
    result.list("warnings", pushed.warnings, warning_json);
  }
  return result.str();
}

/// A record from far ahead would make all that follow it look back-dated.
std::optional<Time> stamp_in(const RpcParams& params, std::string_view name) {
  return params.time(name, system_now() + RecordTimes::furthest_ahead);
}

std::string store_record(RequestContext& call, const RpcParams& record, std::optional<Time> stamp) {
  const RecordName name{feed_in(call, record), record.id("prod_id")};
  const PushQueue::Turn turn(call.backend.pushes, name.feed, call.options().stop);
  return result_of(
      call, name,
      upsert_record(call.store(), call.settings(), name, record.at("payload"), stamp, call.options()));
}

std::string upsert(RequestContext& call, const RpcParams& params) {
  return store_record(call, params, stamp_in(params, "timestamp"));
}

std::string push(RequestContext& call, const RpcParams& params) {
  if (!params.at("product").is(Json::Kind::object)) {
    RpcParams::refuse("product", "must be an object with feed_id, prod_id and payload");
  }
  return store_record(call, {&params.at("product"), {"feed_id", "prod_id", "payload"}},
                      stamp_in(params, "date"));
}

std::string remove(RequestContext& call, const RpcParams& params) {
  const RecordName name{feed_in(call, params), params.id("prod_id")};
  const PushQueue::Turn turn(call.backend.pushes, name.feed, call.options().stop);
  return result_of(call, name, delete_record(call.store(), call.settings(), name, call.options()));
}

StreamFilter interest_in(RequestContext& call, const RpcParams& params) {
  const std::string feed = feed_in(call, params);
  StreamFilter filter{.feeds = {feed}};
  filter.limit =
      static_cast<std::size_t>(params.integer("limit", 1, INT32_MAX).value_or(std::int64_t(filter.limit)));
  filter.limit = std::min<std::size_t>(filter.limit, 10'000);
  if (const Json* ids = params.find("prod_ids")) {
    if (!ids->is(Json::Kind::array) || ids->items.size() > 10'000) {
      RpcParams::refuse("prod_ids", "must be a list of at most 10,000 ids");
    }
    filter.ids.emplace();
    for (const Json& id : ids->items) {
      filter.ids->insert(as_stored(call.store(), {feed, RpcParams::id_from(id, "prod_ids")}).id);
    }
  }
  return filter;
}

std::string get_changes(RequestContext& call, const RpcParams& params) {
  const StreamFilter filter = interest_in(call, params);
  const auto from = params.time("from_time", Time(Seconds(99'999'999'999)));
  const Json* given = params.find("cursor");
  const auto cursor = given != nullptr ? Cursor::parse(given->text) : std::nullopt;
  if (given != nullptr && !cursor) {
    RpcParams::refuse("cursor", "is none that this method has returned. Start again without it");
  }
  stream_what_is_due(call.store());
  const ChangePage page = read_stream(call.store(), filter,
                                      cursor ? *cursor : open_stream(call.store(), filter, from), system_now);
  return JsonObject()
      .list("changes", page.changes, version_json)
      .text("cursor", page.cursor.str())
      .flag("more", page.more)
      .str();
}

/// Calls `read(view, feed, id)` for the record that the parameters name.
template <class Read>
auto with_record(RequestContext& call, const RpcParams& params, const Read& read) {
  Store& store = call.store();
  const RecordName name = as_stored(store, {feed_in(call, params), params.id("product_id")});
  stream_what_is_due(store);
  const Transaction snapshot = store.snapshot();
  const FeedKey feed = store.feeds().state_of(name.feed).key;
  RecordView view(store, system_now());
  return read(view, feed, name.id);
}

std::string query(RequestContext& call, const RpcParams& params) {
  const auto number = params.integer("version", 0, INT64_MAX);
  const auto version = with_record(call, params, [&](RecordView& view, FeedKey feed, const std::string& id) {
    return number ? view.numbered(feed, id, *number) : view.newest(feed, id);
  });
  if (!version) {
    throw RpcError(RpcCode::not_found,
                   fmt::format("The feed {} has no {}record \"{}\".", printable(params.id("feed_id")),
                               number ? fmt::format("version {} of a ", *number) : "",
                               printable(params.id("product_id"))));
  }
  return to_json(*version);
}

std::string history(RequestContext& call, const RpcParams& params) {
  const auto versions = with_record(call, params, [](RecordView& view, FeedKey feed, const std::string& id) {
    return view.history(feed, id, std::size_t{32} << 20);
  });
  if (!versions) {
    throw RpcError(RpcCode::refused,
                   "The history is over 32 MiB. Ask for its versions one by one, with query.");
  }
  return json_list(*versions, version_json);
}

struct Method {
  std::string name;
  std::vector<std::string> parameters;
  std::string (*run)(RequestContext&, const RpcParams&);
};

const std::vector<Method> methods{
    {"upsert", {"feed_id", "prod_id", "payload", "timestamp"}, upsert},
    {"push", {"product", "date"}, push},
    {"delete", {"feed_id", "prod_id"}, remove},
    {"get_changes_to_HEAD", {"feed_id", "from_time", "prod_ids", "cursor", "limit"}, get_changes},
    {"query", {"feed_id", "product_id", "version"}, query},
    {"history", {"feed_id", "product_id"}, history},
};

}  // namespace

std::string call_method(RequestContext& call, const std::string& method, const Json* params) {
  if (method == "echo") {
    return params != nullptr ? params->str() : "null";
  }
  std::vector<std::string> names{"echo"};
  for (const Method& known : methods) {
    if (known.name == method) {
      return known.run(call, {params, known.parameters});
    }
    names.push_back(known.name);
  }
  throw RpcError(RpcCode::method_not_found,
                 fmt::format("There is no method \"{}\". There are: {}.", printable(method), listed(names)));
}

std::vector<std::string> call_upserts(RequestContext& call, std::span<const Json* const> params) {
  std::string feed;
  std::optional<Time> stamp;
  std::vector<Upsert> upserts;
  std::set<std::string> ids;
  try {
    for (const Json* one : params) {
      const RpcParams record(one, methods.front().parameters);
      if (upserts.empty()) {
        feed = feed_in(call, record);
        stamp = stamp_in(record, "timestamp");
      }
      // An id that storing would change could be that of another call.
      const std::string id = record.id("prod_id");
      std::string clean;
      assign_clean(clean, id);
      if (record.id("feed_id") != feed || stamp_in(record, "timestamp") != stamp || clean != id ||
          !ids.insert(id).second) {
        break;
      }
      upserts.push_back({id, &record.at("payload")});
    }
  } catch (const RpcError&) {  // That call is told by itself.
  }
  std::vector<std::string> results(std::max<std::size_t>(upserts.size(), 1));
  try {
    if (upserts.size() > 1) {
      const PushQueue::Turn turn(call.backend.pushes, feed, call.options().stop);
      upsert_together(call.store(), call.settings(), feed, upserts, stamp, call.options());
    }
  } catch (const std::exception&) {  // So is each call that has no result.
  }
  for (std::size_t at = 0; at < upserts.size(); ++at) {
    results[at] = upserts[at].result ? result_of(call, {feed, upserts[at].id}, *upserts[at].result) : "";
  }
  return results;
}

}  // namespace pricefeed::api
