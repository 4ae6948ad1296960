#include "abi/guard.h"

#include <array>
#include <cstdio>
#include <new>

namespace ringspark {
namespace {

// A fixed buffer, so that reporting a failed allocation needs no allocation.
thread_local std::array<char, 1024> last_error;

rs_status record(rs_status status, const char *message) {
    std::snprintf(last_error.data(), last_error.size(), "%s", message);
    return status;
}

} // namespace

rs_status record_current_exception() noexcept {
    try {
        throw;
    } catch (const Error &error) {
        return record(error.status(), error.what());
    } catch (const std::bad_alloc &) {
        return record(RS_ERR_MEMORY, "out of native memory");
    } catch (const std::exception &error) {
        return record(RS_ERR_INTERNAL, error.what());
    } catch (...) {
        return record(RS_ERR_INTERNAL, "unknown fault");
    }
}

} // namespace ringspark

const char *rs_last_error() { return ringspark::last_error.data(); }
