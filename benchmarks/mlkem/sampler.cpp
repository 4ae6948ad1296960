// Notes where the program is, ten thousand times a second. Unlike perf, it needs no privileges.
#include <csignal>
#include <cstddef>
#include <cstdint>

#include <sys/time.h>
#include <ucontext.h>

namespace {

uint64_t *addresses;
size_t capacity;
volatile size_t count;

void note(int /*signal*/, siginfo_t * /*info*/, void *context) {
    if (count < capacity) {
        addresses[count] = static_cast<ucontext_t *>(context)->uc_mcontext.gregs[REG_RIP];
        count = count + 1;
    }
}

void tick_every(suseconds_t microseconds) {
    const itimerval timer{{0, microseconds}, {0, microseconds}};
    setitimer(ITIMER_REAL, &timer, nullptr);
}

} // namespace

extern "C" void start_sampling(uint64_t *room, size_t room_count) {
    addresses = room;
    capacity = room_count;
    count = 0;
    struct sigaction action = {};
    action.sa_sigaction = note;
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    sigaction(SIGALRM, &action, nullptr);
    tick_every(100);
}

extern "C" size_t stop_sampling() {
    tick_every(0);
    return count;
}
