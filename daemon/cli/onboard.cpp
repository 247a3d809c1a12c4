#include <algorithm>
#include <set>

#include "base/net/url.hpp"
#include "base/os/log.hpp"
#include "base/os/process.hpp"
#include "base/text/text.hpp"
#include "cli/report_text.hpp"
#include "import/stages/dispatcher.hpp"
#include "model/offer_columns.hpp"
#include "model/report_json.hpp"
#include "operate/onboard/new_shop.hpp"

// The commands for a new feed: check and add.
namespace pricefeed::cli {
namespace {

/// Rounded towards the middle, so that 0% and 100% are exact.
std::int64_t fill_percent(const SourceField& field, const Check& check) {
  return field.filled == 0 ? 0 : std::max<std::int64_t>(1, field.filled * 100 / check.surveyed);
}

void print_fields(const Check& check) {
  Table table({"SOURCE FIELD", ">FILLED", "MAPPED TO", "SAMPLE"});
  for (const SourceField& field : check.fields) {
    table.add({{printable(field.name, 60)},
               {fmt::format("{}%", fill_percent(field, check))},
               {listed(field.mapped_to), Colour::green},
               {printable(field.sample, 48)}});
  }
  table.print();
  if (const Counts& counts = check.report.counts;
      check.surveyed < counts.offers + counts.skipped + counts.filtered) {
    print_line(paint(fmt::format("Of the first {}.", counted(check.surveyed, "record")), Colour::faint));
  }
}

void print_offers(const Check& check) {
  Table table({"ID", ">PRICE", "", ">SHIPPING", "AVAILABILITY", "GTIN", "TITLE"});
  for (const Offer& stored : check.first_offers) {
    const Offer offer = as_published(stored, check.report.time);
    table.add({{printable(offer.id, 30)},
               {offer.price.e4 > 0 ? to_string(offer.price) : ""},
               {offer.currency + (offer.regular_price ? ", was " + to_string(*offer.regular_price) : "")},
               {offer.shipping ? to_string(*offer.shipping) : ""},
               {offer.availability},
               {offer.gtin},
               {printable(offer.title, 44)}});
  }
  table.print();
}

/// `as_shop` says that the report compares with what the shop has online.
void print_check(const Check& check, bool as_shop) {
  if (check.layout) {
    print_line("Format  {}\nPreset  {}\n", format_of(check), printable(check.preset));
  }
  if (!check.fields.empty()) {
    print_fields(check);
    print_line();
  }
  if (!check.first_offers.empty() && check.report.outcome != Outcome::rejected) {
    print_offers(check);
    print_line();
  }
  if (!check.report.warnings.empty()) {
    print_line("Faults");
    print_warnings(check.report.warnings);
    print_line();
  }
  print_line(paint(verdict_of(check.report, as_shop), colour_of(check.report.outcome)));
  print_reasons(check.report.reasons);
  print_reasons(check.report.doubts);
  print_field_changes(check.report);
  print_notes(check.report);
  if (check.id_candidates.size() > 1) {
    print_wrapped(fmt::format("These are filled and differ in every record, and could serve as the id: {}.",
                              listed(check.id_candidates, 4)),
                  4);
  }
  if (!check.proposals.empty()) {
    print_wrapped(
        "By their values, these could fill what is missing. Add the lines that are right to the shop's file:",
        4);
    print_line("      [fields]");
  }
  for (const FieldProposal& proposal : check.proposals) {
    print_line("      " + proposal.setting());
  }
}

/// The report, with what the check found as further members.
JsonObject check_json(const Check& check) {
  JsonObject object;
  add_report(object, check.report);
  if (const auto& layout = check.layout) {
    object.text("format", layout->is_sheet ? "workbook" : ascii_lower(name_of(layout->format)))
        .list("parts", check.parts, json_string)
        .text("encoding", check.encoding)
        .text("preset", check.preset);
    object
        .text("delimiter",
              layout->format == Format::csv && !layout->is_sheet ? std::string(1, layout->delimiter) : "")
        .text("record", record_of(*layout));
  }
  object.number("surveyed", check.surveyed).list("fields", check.fields, [&](const SourceField& field) {
    return JsonObject()
        .text("name", field.name)
        .number("filled", field.filled)
        .number("fill_percent", fill_percent(field, check))
        .text("sample", field.sample)
        .list("mapped_to", field.mapped_to, json_string)
        .str();
  });
  object.list("first_offers", check.first_offers,
              [&](const Offer& offer) { return to_json(cells_of(as_published(offer, check.report.time))); });
  object.list("proposals", check.proposals, [](const FieldProposal& proposal) {
    return JsonObject()
        .text("field", name_of(proposal.field))
        .text("source", proposal.source)
        .text("remark", proposal.remark)
        .str();
  });
  return object.list("id_candidates", check.id_candidates, json_string);
}

/// A shop's login is for its own server.
void point_at(FetchOptions& fetch, const std::string& location) {
  if (is_url(location) ? !is_feed_url(location) : is_mistyped_url(location, "")) {
    throw RequestError("The feed must be a path, or a valid http, https, ftp, ftps or sftp URL.");
  }
  const auto own = is_url(fetch.url) ? Url::parse(fetch.url) : std::nullopt;
  const auto other = is_url(location) ? Url::parse(location) : std::nullopt;
  if (!own || !other || !own->shares_login_with(*other)) {
    fetch.username = fetch.password = fetch.host_key = "";
    fetch.headers.clear();
  }
  fetch.url = location_from(location, "");
}

/// How it went with one shop.
struct Application {
  NewShop new_shop;
  Check check{};
  std::filesystem::path file{};
  bool existed = false;

  bool is_live() const { return file.extension() == ".toml"; }
  bool went_well() const { return existed || is_accepted(check.report.outcome); }
  bool needs_a_person() const {
    return !existed && (!went_well() || std::ranges::any_of(check.report.warnings, asks_for_a_setting));
  }
};

void check_all(std::vector<Application>& applications, const Settings& settings) {
  const Store checks_format(settings.site.state_dir, Store::Access::read);
  std::set<std::string> ids;
  std::atomic<std::size_t> done = 0;
  Dispatcher dispatcher(settings.site, Store::Access::read);
  for (Application& application : applications) {
    const std::string& id = application.new_shop.id;
    try {
      if (!ids.insert(id).second) {
        throw RequestError("The list has this id twice, and the first was taken.");
      }
      application.existed = settings.has_settings(id);
      const auto shop = std::make_shared<const ShopSettings>(settings_for(application.new_shop, settings));
      dispatcher.submit(
          shop, {},
          [&](const std::optional<Report>& report) {
            application.check.report = report.value_or(Report{});
            ++done;
          },
          [&](Store& store, const ShopSettings& own, const ImportOptions& options) {
            application.check = check_feed(store, own, options);
            application.file = write_shop_file(application.new_shop, application.check, settings);
            return application.check.report;
          });
    } catch (const std::runtime_error& error) {
      if (applications.size() == 1) {
        throw;
      }
      application.check.report = refused(id, system_now(), {Code::settings_invalid, error.what()});
    }
  }
  while (!dispatcher.wait_for(std::chrono::milliseconds(100))) {
    show_progress(fmt::format("{} of {} checked", done.load(), counted(std::ssize(applications), "feed")));
  }
  show_progress("");
}

void tell_daemon(const std::filesystem::path& state_dir) {
  try {
    if (std::filesystem::exists(StateFolder(state_dir).daemon_lock())) {
      become_owner_of(state_dir);
      File::open_or_create(StateFolder(state_dir).reload_request());
    }
  } catch (const std::system_error& error) {
    log::warn("", fmt::format("a running daemon has to be reloaded by hand: {}", error.what()));
  }
}

void print_one(const Application& application, const Invocation& invocation) {
  print_check(application.check, true);
  if (application.is_live()) {
    print_line("\nWrote {}. A running daemon takes it up now; else: {}", application.file.string(),
               invocation.command("import " + application.new_shop.id));
  } else if (!application.file.empty()) {
    print_line("\nThe shop is not added. Mend the draft {}, and rename it to {}.toml.",
               application.file.string(), application.new_shop.id);
  }
}

void print_many(const std::vector<Application>& applications) {
  for (const Application& application : applications) {
    if (application.needs_a_person()) {
      print_line(paint(printable(application.new_shop.id), Colour::bold) + "  " +
                 (application.is_live()      ? "added"
                  : application.file.empty() ? "not added"
                                             : "not added; see " + application.file.string()));
      print_reasons(application.check.report.reasons);
      std::vector<Warning> doubts = application.check.report.warnings;
      std::erase_if(doubts, [](const Warning& warning) { return !asks_for_a_setting(warning); });
      print_warnings(doubts);
    }
  }
  const auto waiting = std::ranges::count_if(applications, &Application::needs_a_person);
  print_line("{} added, {} there already. {} need{} a person.",
             counted(std::ranges::count_if(applications, &Application::is_live), "shop"),
             std::ranges::count_if(applications, &Application::existed), waiting, waiting == 1 ? "s" : "");
}

}  // namespace

Exit check_command(Invocation& invocation) {
  std::string feed;
  std::string id;
  invocation.parse(
      {{"feed", &feed, "A file or URL; with --shop, the shop's own unless given"},
       {"--shop", &id, "Use this shop's settings, and show what would change and which guards would hold"}},
      "Without --shop it needs no settings.");

  if (feed.empty() && id.empty()) {
    throw RequestError("Name a file or URL to check, or a --shop.");
  }
  std::error_code unreadable;
  const bool has_settings =
      !id.empty() || invocation.config_was_named || std::filesystem::exists(invocation.config, unreadable);
  const Settings settings =
      has_settings ? invocation.load() : Settings{"", default_site_settings(), nullptr, {}, {}, ""};
  ShopSettings shop = settings_to_check_with(settings, id);
  shop.mapping.has_site = has_settings;
  if (feed.empty() && shop.is_pushed) {
    throw RequestError(id + " pushes its records, so name a file to check.");
  }
  if (!feed.empty()) {
    point_at(shop.fetch, feed);
  }
  Store store(id.empty() ? "" : settings.site.state_dir, Store::Access::read);
  const Check check = check_feed(store, shop, {});
  invocation.json ? print_line(check_json(check).str()) : print_check(check, !id.empty());
  return fine_if(is_accepted(check.report.outcome));
}

Exit add_command(Invocation& invocation) {
  std::string shop;
  std::string url;
  std::string list;
  invocation.parse(
      {{"shop", &shop, "The new shop's id"},
       {"url", &url, "Its feed: a URL or a file"},
       {"--from", &list, "A CSV file of shops: id and url, and maybe name, contact, currency and country"}},
      "A feed that cannot be imported as it is gets a draft, ID.toml.draft. No file is overwritten.");

  if (list.empty() ? url.empty() : !shop.empty()) {
    throw RequestError("Give a shop's id and its URL, or --from FILE.");
  }
  const Settings settings = invocation.load();
  std::vector<Application> applications;
  for (NewShop& new_shop :
       list.empty() ? std::vector<NewShop>{{shop, location_from(url, "")}} : read_new_shops(list)) {
    applications.push_back({std::move(new_shop)});
  }
  check_all(applications, settings);
  if (std::ranges::any_of(applications, &Application::is_live)) {
    tell_daemon(settings.site.state_dir);
  }
  if (invocation.json) {
    for (const Application& one : applications) {
      print_line(check_json(one.check)
                     .flag("is_added", one.is_live())
                     .flag("needs_person", one.needs_a_person())
                     .text("file", one.file.native())
                     .str());
    }
  } else {
    list.empty() ? print_one(applications.front(), invocation) : print_many(applications);
  }
  return fine_if(std::ranges::all_of(applications, &Application::went_well));
}

}  // namespace pricefeed::cli
