#include "cli/command.hpp"
#include "import/catalog/rematching.hpp"
#include "import/place/matching.hpp"
#include "operate/actions/product_editing.hpp"

namespace pricefeed::cli {

static Argument product_argument(std::string& id) {
  return {"product", &id, "The id of a product that was grown or created", true};
}

Exit product_edit_command(Invocation& invocation) {
  std::string id;
  std::array<std::vector<std::string>, ProductEdit::fields.size()> given;
  std::vector<Argument> arguments{product_argument(id), invocation.note_argument()};
  for (std::size_t at = 0; const std::string_view name : ProductEdit::names) {
    arguments.push_back({fmt::format("--{}", name), &given.at(at++), fmt::format("Its new {}", name)});
  }
  invocation.parse(
      arguments,
      "The shops no longer change what you have set. With an empty value, as in --brand '', they do again.");
  EditedValues values;
  std::ranges::transform(given, values.begin(), [](const auto& all) {
    return all.empty() ? std::nullopt : std::optional(all.back());
  });
  Workspace workspace = invocation.open_to_write();
  Offer product =
      edit_product(workspace.store, workspace.settings, {id, invocation.by, system_now()}, values);
  if (std::ranges::count(values, "") > 0) {
    refresh_matching(workspace.store, workspace.settings, system_now, {});
    product = product_with(workspace.store, id).value_or(product);
  }
  JsonObject object;
  object.text("product_id", id);
  std::string text = fmt::format("The product {} now has:", printable(id));
  for (std::size_t at = 0; const std::string_view name : ProductEdit::names) {
    const std::string& value = product.*ProductEdit::fields.at(at++);
    object.text(name, value);
    text += value.empty() ? "" : fmt::format("\n  {:<9}{}", name, printable(value, 300));
  }
  invocation.print_result(object, text);
  return Exit::fine;
}

Exit product_merge_command(Invocation& invocation) {
  std::string id;
  std::string into;
  invocation.parse({product_argument(id),
                    {"into", &into, "The product that gets its offers and history", true},
                    invocation.note_argument()},
                   "The view moved_products then leads from the old id to the other.");
  Workspace workspace = invocation.open_to_write();
  merge_product(workspace.store, workspace.settings, {id, invocation.by, system_now()}, into);
  invocation.print_result(
      JsonObject().text("product_id", id).text("moved_to", into),
      fmt::format("The offers and the history of {} now belong to {}.", printable(id), printable(into)));
  return Exit::fine;
}

Exit match_discard_command(Invocation& invocation) {
  std::string id;
  invocation.parse(
      {product_argument(id), invocation.note_argument()},
      "Its offers stay online, and return to the review. It does not grow again, but `match create` can "
      "bring it back.");
  Workspace workspace = invocation.open_to_write();
  discard_product(workspace.store, workspace.settings, {id, invocation.by, system_now()});
  invocation.print_result(JsonObject().text("product_id", id).flag("discarded", true),
                          fmt::format("The product {} is discarded.", printable(id)));
  return Exit::fine;
}

}  // namespace pricefeed::cli
