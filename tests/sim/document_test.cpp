#include <gtest/gtest.h>

#include "sim/formats/input/packing.hpp"
#include "tests/support.hpp"

namespace brokersim::test {
namespace {

TEST(Documents, ADuplicateKeyIsFoundInAMappingOfAnySize) {
  for (const int size : {2, 15, 16, 17, 100}) {
    std::string yaml;
    for (int index = 1; index <= size; ++index) {
      yaml += "key" + std::to_string(index) + ": 0\n";
    }
    EXPECT_TRUE(contains(mistake_in(yaml + "key2: 0\n"), "duplicate key 'key2', first given on line 2")) << size;
  }
}

TEST(Documents, PackingKeepsValuesAndWhereTheyAreFrom) {
  const std::string text(300, 'x');
  DocumentNode document = parse_yaml("a: ['1', ~]" + std::string(200, '\n') + "b: " + text, "file");
  document.items.insert(document.items.begin() + 1, {DocumentNode{.key = "none"}, plain_scalar("2", "--set")});
  FileNames names;

  const DocumentNode copy = unpacked(packed(document), names);

  EXPECT_EQ(packed(copy), packed(document));
  EXPECT_TRUE(copy.find("a")->items[0].quoted);
  EXPECT_EQ(copy.find("a")->items[1].kind, DocumentNode::Kind::null);
  EXPECT_EQ(copy.find("none")->where.source, nullptr);
  EXPECT_EQ(*copy.items[2].where.source, "--set");
  EXPECT_EQ(copy.text_of("b"), text);
  EXPECT_EQ(copy.find("b")->where.line, 201);
  EXPECT_EQ(copy.find("b")->where.source, copy.where.source);
}

TEST(Documents, PackedBytesThatAreCutShortAreRefused) {
  const std::string bytes = packed(parse_yaml("a: [1, {b: 2}]", "file"));
  FileNames names;
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_THROW(unpacked(bytes.substr(0, size), names), InputError);
  }
}

}  // namespace
}  // namespace brokersim::test
