#include "sim/formats/input/packing.hpp"

namespace brokersim {
namespace {

/// Which file a value is from, compared with the value before it.
enum class From : std::uint8_t { same_file, other_file, nowhere };

/// Numbers have seven bits in a byte, and the eighth says that more follow.
constexpr unsigned digit_bits = 7;
constexpr std::size_t more = 1U << digit_bits;

class Packer {
 public:
  void put(const DocumentNode& node) {
    const From from = !node.where.source                 ? From::nowhere
                      : node.where.source.get() == file_ ? From::same_file
                                                         : From::other_file;
    put(static_cast<std::size_t>(from));
    if (from == From::other_file) {
      file_ = node.where.source.get();
      put(*file_);
    }
    put(static_cast<std::size_t>(node.where.line));
    put(static_cast<std::size_t>(node.kind));
    put(static_cast<std::size_t>(node.quoted));
    put(node.key);
    put(node.text);
    put(node.items.size());
    for (const DocumentNode& item : node.items) {
      put(item);
    }
  }

  std::string take() { return std::move(bytes_); }

 private:
  void put(std::size_t number) {
    for (; number >= more; number >>= digit_bits) {
      bytes_ += static_cast<char>(number % more + more);
    }
    bytes_ += static_cast<char>(number);
  }

  void put(const std::string& text) {
    put(text.size());
    bytes_ += text;
  }

  std::string bytes_;
  const std::string* file_ = nullptr;
};

class Unpacker {
 public:
  Unpacker(std::string_view bytes, FileNames& names) : rest_(bytes), names_(names) {}

  void read(DocumentNode& node) {
    const auto from = static_cast<From>(number());
    if (from == From::other_file) {
      const std::string name(text());
      file_ = names_.try_emplace(name, std::make_shared<const std::string>(name)).first->second;
    }
    node.where = {from == From::nowhere ? nullptr : file_, static_cast<int>(number())};
    node.kind = static_cast<DocumentNode::Kind>(number());
    node.quoted = number() != 0;
    node.key = text();
    node.text = text();
    node.items.resize(at_most_the_rest(number()));
    for (DocumentNode& item : node.items) {
      read(item);
    }
  }

 private:
  [[nodiscard]] std::size_t at_most_the_rest(std::size_t size) const {
    if (size > rest_.size()) {
      throw InputError("the packed scenario is cut short");
    }
    return size;
  }

  std::string_view take(std::size_t size) {
    const std::string_view part = rest_.substr(0, at_most_the_rest(size));
    rest_.remove_prefix(size);
    return part;
  }

  std::size_t number() {
    std::size_t value = 0;
    for (std::size_t weight = 1;; weight *= more) {
      const auto byte = static_cast<unsigned char>(take(1).front());
      value += byte % more * weight;
      if (byte < more) {
        return value;
      }
    }
  }

  std::string_view text() { return take(number()); }

  std::string_view rest_;
  FileNames& names_;
  std::shared_ptr<const std::string> file_;
};

}  // namespace

std::string packed(const DocumentNode& document) {
  Packer packer;
  packer.put(document);
  return packer.take();
}

DocumentNode unpacked(std::string_view bytes, FileNames& names) {
  DocumentNode document;
  Unpacker(bytes, names).read(document);
  return document;
}

}  // namespace brokersim
