#include <algorithm>
#include <set>

#include "base/os/log.hpp"
#include "cli/report_text.hpp"
#include "import/stages/dispatcher.hpp"
#include "operate/follow/follower.hpp"
#include "rules/match/catalog_changes.hpp"

namespace pricefeed::cli {
namespace {

/// One round, printed from the calling thread as its imports finish.
class Round {
 public:
  Round(const Invocation& invocation, const Settings& settings, ImportOptions options,
        const std::set<std::string>& ids)
      : invocation_(invocation),
        options_(std::move(options)),
        total_(ids.size()),
        dispatcher_(settings.site, options_.dry_run ? Store::Access::read : Store::Access::write) {
    options_.progress = &progress_;
    options_.previewed_catalog = options_.dry_run ? &previewed_catalog_ : nullptr;
    for (const std::string& id : ids) {
      shop_width_ = std::max(shop_width_, id.size());
    }
  }

  void submit(const ShopPointer& shop) {
    dispatcher_.submit(shop, options_, [this](const std::optional<Report>& report) {
      if (report) {
        add(*report);
      }
    });
  }

  void add(const Report& report) {
    const std::lock_guard lock(mutex_);
    finished_.push_back(report);
  }

  void finish() {
    for (bool done = false; !done;) {
      done = dispatcher_.wait_for(std::chrono::milliseconds(100));
      show_progress("");
      for (const Report& report : take_finished()) {
        ++outcomes_[report.outcome];
        ++printed_;
        show([&] { print_report(report, invocation_, shop_width_); });
      }
      if (!done) {
        show_progress(
            fmt::format("{} of {} done, {} fetched", printed_,
                        counted(static_cast<std::int64_t>(total_), "feed"), byte_size(progress_.bytes)) +
            (progress_.records > 0 ? fmt::format(", {} read", counted(progress_.records, "record")) : ""));
      }
    }
  }

  /// Says what has happened to the made products, unless that is empty.
  void note(const std::string& growth) {
    if (!growth.empty() && !invocation_.json) {
      show([&] { print_line("{:{}}  {}", catalog_id, shop_width_, growth); });
    }
  }

  void print_summary() {
    const std::string summary = joined(outcomes_, ", ", [](const auto& entry) {
      return fmt::format("{} {}", entry.second, name_of(entry.first));
    });
    if (!invocation_.json && (total_ > 1 || options_.dry_run)) {
      show([&] {
        print_line("\n{}.{}", summary, options_.dry_run ? " This was a dry run: nothing was changed." : "");
      });
    }
  }

  bool all_accepted() const {
    return std::ranges::all_of(outcomes_, [](const auto& entry) { return is_accepted(entry.first); });
  }

 private:
  std::vector<Report> take_finished() {
    const std::lock_guard lock(mutex_);
    return std::exchange(finished_, {});
  }

  /// The round goes on when no one reads its output any more.
  template <class Print>
  static void show(const Print& print) {
    try {
      print();
      flush_output();
    } catch (const OutputClosed&) {
      std::clearerr(stdout);
    }
  }

  const Invocation& invocation_;
  ImportOptions options_;
  Progress progress_;
  CatalogChanges previewed_catalog_;
  std::size_t total_;
  std::size_t printed_ = 0;
  std::size_t shop_width_ = 0;
  std::map<Outcome, int> outcomes_;
  std::mutex mutex_;
  std::vector<Report> finished_;
  Dispatcher dispatcher_;
};

/// The shops to import. Paused ones are left out, except in a dry run.
std::set<std::string> shops_to_import(const Settings& settings, Store& store,
                                      const std::vector<std::string>& shops, bool dry_run) {
  std::set<std::string> ids = shops.empty() ? settings.ids() : std::set<std::string>();
  for (const std::string& id : shops) {
    ids.insert(settings.invalid.contains(id) ? id : settings.at(id)->id);
  }
  if (settings.catalog) {
    ids.emplace(catalog_id);
  }
  std::erase_if(ids, [&](const std::string& id) {
    const bool pushes = settings.find(id) && settings.find(id)->is_pushed;
    if (pushes && std::ranges::count(shops, id) > 0) {
      log::warn(id, "pushes its records, so there is nothing to import");
    }
    return pushes;
  });
  for (const std::string& id : store.feeds().paused()) {
    if (!dry_run && ids.erase(id) > 0) {
      log::warn(id, "paused, and so not imported");
    }
  }
  return ids;
}

}  // namespace

Exit import_command(Invocation& invocation) {
  std::vector<std::string> shops;
  ImportOptions options;
  invocation.parse({{"shop", &shops, "Only these shops; `catalog` for the catalogue alone"},
                    {"--full", &options.full, "Take no shortcut: download and read every feed whole"},
                    {"--dry-run", &options.dry_run, "Show what would happen, and change nothing"}},
                   "A feed that is held, rejected or fails leaves the shop's last accepted prices online.");

  const Settings settings = invocation.load_to_write();
  Store store(settings.site.state_dir, options.dry_run ? Store::Access::read : Store::Access::write);
  const std::set<std::string> ids = shops_to_import(settings, store, shops, options.dry_run);
  if (settings.ids().empty()) {
    log::warn("", fmt::format("There is nothing to import. Add a file such as {} with url = \"...\" in it.",
                              (settings.shops_folder() / "acme.toml").string()));
  }
  Round round(invocation, settings, options, ids);
  if (ids.contains(std::string(catalog_id))) {
    round.submit(settings.catalog);
    round.finish();
  }
  const auto follow = [&](Upkeep upkeep) {
    Growth growth;
    while (!options.dry_run && follow_stream(store, settings, upkeep, growth, {})) {
    }
    round.note(growth.in_words());
  };
  follow(Upkeep::matches);
  bool any_invalid = false;
  for (const std::string& id : ids) {
    if (const auto error = settings.invalid.find(id); error != settings.invalid.end()) {
      any_invalid = true;
      log::error("", error->second);
      round.add(refused(id, system_now(), {Code::settings_invalid, error->second}));
    } else if (id != catalog_id) {
      round.submit(settings.at(id));
    }
  }
  round.finish();
  follow(Upkeep::views);
  round.print_summary();
  return any_invalid ? Exit::wrong_call : fine_if(round.all_accepted());
}

}  // namespace pricefeed::cli
