#pragma once

#include <functional>
#include <optional>

#include "web/subjects.hpp"

namespace pricefeed::web {

/// What a visitor has just done. The next page tells of it, once. It is kept with the session and not in the
/// address, so that no old or forged link can repeat it.
struct ActionNotice {
  std::string words;
  std::string link{};  ///< To what the words are about.
  std::function<void(Visit&)> undo{};
  bool keeps_place =
      false;  ///< Its offers stay where they were in the review, so the next key is still about them.
  std::string page{};  ///< Where the visitor is sent.

  // Taking a step fills these in.
  Hash form = 0;
  std::vector<Subject> offers{};
  std::vector<std::string> stamps{};  ///< Of those offers, as the deed left them.
  std::size_t place = 0;
};

/// Makes it the session's last deed, and sends the visitor to its page.
HttpResponse tell(const Visit& visit, ActionNotice deed);

std::optional<ActionNotice> last_deed(const Visit& visit);

/// The last deed, if this is its page and it has not been told.
std::optional<ActionNotice> untold_deed(const Visit& visit);

/// What the layout takes to tell that deed. It then counts as told.
std::optional<PageData> take_news(const Visit& visit);

}  // namespace pricefeed::web
