#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "cli/report_text.hpp"
#include "import/dispatcher.hpp"
#include "model/request_error.hpp"
#include "net/url.hpp"
#include "onboard/new_shop.hpp"
#include "os/log.hpp"
#include "os/process.hpp"
#include "text/wording.hpp"

namespace pricefeed::cli {
namespace {

/// How it went with one shop.
struct Application {
  NewShop new_shop;
  Check check{};
  std::filesystem::path file{};
  bool existed = false;

  bool is_live() const { return file.extension() == ".toml"; }
  bool needs_a_person() const { return !existed && pricefeed::needs_a_person(check); }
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
  print_line("{} added, {} there already. {} a person.",
             counted(std::ranges::count_if(applications, &Application::is_live), "shop"),
             std::ranges::count_if(applications, &Application::existed), [](std::int64_t count) {
               return fmt::format("{} need{}", count, count == 1 ? "s" : "");
             }(std::ranges::count_if(applications, &Application::needs_a_person)));
}

}  // namespace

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
  return std::ranges::all_of(
             applications,
             [](const Application& one) { return one.existed || is_accepted(one.check.report.outcome); })
             ? Exit::fine
             : Exit::trouble;
}

}  // namespace pricefeed::cli
