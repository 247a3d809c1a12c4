#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/language/languages.hpp"
#include "feed/mapping/field.hpp"
#include "feed/read/layout.hpp"

namespace pricefeed {

struct StandardName;

/// Which of a feed's names the language files list for a standard field.
class StandardNames {
 public:
  StandardNames(std::span<const std::string> names, Format format);

  /// The feed's names for that field, best first. `with_unseen` adds the other names that English and the
  /// feed's own languages have for it, since those may turn up in a later record.
  std::vector<std::string> sources_for(Field field, bool with_unseen) const;

  /// The name that tells variants apart where the rows share a `product_id`; empty if the feed has none.
  const std::string& variant_id() const { return variant_id_; }

 private:
  struct Found {
    const StandardName* standard;
    std::string source;
    bool is_exact;  ///< It has no word such as `product` before or after it.
  };

  std::vector<Found> found_;
  std::vector<const Language*> languages_;
  std::string variant_id_;
};

}  // namespace pricefeed
