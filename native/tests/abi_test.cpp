// The error contract of the ring functions, as a C caller meets it.
#include <gtest/gtest.h>

#include <array>
#include <thread>

#include "ringspark.h"

namespace {

using Polynomial = std::array<uint16_t, 4>;

class SmallRingAbi : public testing::Test {
  protected:
    void SetUp() override {
        ASSERT_EQ(rs_plan_open("x^4+1 mod 17", nullptr, nullptr, &plan), RS_OK);
    }
    void TearDown() override { rs_plan_close(plan); }

    rs_plan *plan = nullptr;
    Polynomial x{0, 1, 0, 0};
    Polynomial out{};
};

TEST_F(SmallRingAbi, NullPointersAreRefusedUnlessTheBatchIsEmpty) {
    EXPECT_EQ(rs_multiply(nullptr, &out, &x, &x, 1), RS_ERR_NULL);
    EXPECT_EQ(rs_multiply(plan, nullptr, &x, &x, 1), RS_ERR_NULL);
    EXPECT_EQ(rs_multiply(plan, &out, nullptr, &x, 1), RS_ERR_NULL);
    EXPECT_EQ(rs_dot(plan, &out, &x, nullptr, 1, 1), RS_ERR_NULL);
    EXPECT_EQ(rs_check(plan, &x, 4, nullptr), RS_ERR_NULL);
    EXPECT_EQ(rs_plan_open(nullptr, nullptr, nullptr, &plan), RS_ERR_NULL);
    EXPECT_EQ(rs_multiply(plan, nullptr, nullptr, nullptr, 0), RS_OK);
    EXPECT_EQ(rs_ntt(plan, nullptr, nullptr, 0), RS_OK);
    EXPECT_EQ(rs_plan_degree(nullptr), 0U);
    EXPECT_STREQ(rs_plan_method(nullptr), "");
}

TEST_F(SmallRingAbi, CountsThatOverflowAreRefused) {
    EXPECT_EQ(rs_multiply(plan, &out, &x, &x, UINT64_MAX), RS_ERR_ARGUMENT);
    EXPECT_EQ(rs_dot(plan, &out, &x, &x, uint64_t{1} << 40, uint64_t{1} << 40), RS_ERR_ARGUMENT);
    EXPECT_EQ(rs_multiply_block(plan, &out, &x, UINT64_MAX, 2, &x, 0, 4), RS_ERR_ARGUMENT);
    EXPECT_EQ(rs_reduce(plan, &out, &x, 3, 0, 1), RS_ERR_ARGUMENT);
}

TEST_F(SmallRingAbi, EachThreadHasItsOwnLastError) {
    const Polynomial too_large{0, 0, 17, 0};
    ASSERT_EQ(rs_multiply(plan, &out, &x, &too_large, 1), RS_ERR_RANGE);
    std::thread([] {
        rs_plan *none = nullptr;
        EXPECT_EQ(rs_plan_open("nonsense", nullptr, nullptr, &none), RS_ERR_RING);
    }).join();
    EXPECT_EQ(std::string(rs_last_error()).find("b: coefficient 2 is q or more"), 0U);
}

TEST_F(SmallRingAbi, APlanOutlivesItsPlaceInTheCache) {
    const auto open_many = [](int first) {
        for (int q = first; q < first + 50; ++q) {
            rs_plan *other = nullptr;
            const std::string ring = "x^2-1 mod " + std::to_string(q);
            EXPECT_EQ(rs_plan_open(ring.c_str(), nullptr, nullptr, &other), RS_OK);
            rs_plan_close(other);
        }
    };
    std::thread rival(open_many, 100);
    open_many(125);
    rival.join();
    ASSERT_EQ(rs_multiply(plan, &out, &x, &x, 1), RS_OK);
    EXPECT_EQ(out, (Polynomial{0, 0, 1, 0}));
}

TEST(Dispatch, TheDefaultIsTheLastAvailableBackendAndOthersAreRefused) {
    const std::string available = std::string(" ") + rs_backends();
    const char *name = nullptr;
    const char *reason = nullptr;
    ASSERT_EQ(rs_backend(&name, &reason), RS_OK);
    EXPECT_EQ(available.substr(available.rfind(' ') + 1), name);
    for (const char *backend : {"portable", "sse", "avx2", "neon", "avx512"}) {
        rs_plan *plan = nullptr;
        const bool runs = available.find(backend) != std::string::npos;
        EXPECT_EQ(rs_plan_open("kyber", nullptr, backend, &plan), runs ? RS_OK : RS_ERR_BACKEND);
        EXPECT_STREQ(rs_plan_backend(plan), runs ? backend : "");
        rs_plan_close(plan);
    }
}

} // namespace
