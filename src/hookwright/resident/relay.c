/* Carries one hook call to the resident server and prints its reply. It holds no policy: whenever there is no answer,
 * it hands the call to the `hookwright` command beside it. relay.py is the same in Python and describes the frames. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/un.h>
#include <unistd.h>

enum { CALL = 0x48570101, LOST = 0x48570102, WAIT = 1, REPLY = 2 };
enum { FIRST_WAIT_MS = 1000, MAX_WAIT_MS = 8000, PAUSE_MS = 20, ATTEMPTS = 3 };
enum { MAX_PAYLOAD = 64 * 1024 * 1024 + 1, MAX_SOCKET_PATH = 100 };
typedef struct { char *data; size_t size, room; } Buffer;
typedef enum { UNANSWERED, DROPPED, DIED } Outcome;
extern char **environ;

static struct sockaddr_un address = {.sun_family = AF_UNIX};
static char folder[sizeof address.sun_path], lock_path[sizeof address.sun_path + 8];
static long long called_at;
static int lock = -1; /* The server's, if it has fallen to this call to start the server: see server_lock.py. */

static char *reserve(Buffer *buffer, size_t more) {
    if (buffer->size + more >= buffer->room && !(buffer->data = realloc(buffer->data, buffer->room = 2 * (buffer->size + more) + 1)))
        exit(1);
    return buffer->data + buffer->size;
}

static void add(Buffer *buffer, const void *data, size_t size) {
    memcpy(reserve(buffer, size), data, size);
    buffer->size += size;
}

static long long now(void) {
    struct timeval time;
    gettimeofday(&time, NULL);
    return time.tv_sec * 1000LL + time.tv_usec / 1000;
}

static long long waited(void) { return llabs(now() - called_at); }

static int is_worth_waiting(void) {
    struct stat status;
    int shows_life = !stat(lock_path, &status) && status.st_mtime >= now() / 1000;
    errno = EAGAIN;
    return waited() < (shows_life ? MAX_WAIT_MS - FIRST_WAIT_MS : FIRST_WAIT_MS);
}

/* After a failure, errno is EAGAIN if the time ran out. A call that is `queued` waits on for a busy server. */
static int transfer(int fd, char *data, size_t size, int writing, int queued) {
    for (ssize_t done; size; data += done, size -= done) {
        errno = 0;
        if ((done = writing ? write(fd, data, size) : read(fd, data, size)) > 0) continue;
        if (errno != EINTR && !(errno == EAGAIN && queued && is_worth_waiting())) return 0;
        done = 0;
    }
    return 1;
}

static void wait_at_most(int fd, int option, uint32_t ms) {
    struct timeval limit = {ms / 1000, ms % 1000 * 1000};
    setsockopt(fd, SOL_SOCKET, option, &limit, sizeof limit);
}

static int is_ours(int fd) {
#ifdef __linux__
    struct ucred peer;
    return !getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) && peer.uid == geteuid();
#else
    uid_t uid;
    gid_t gid;
    return !getpeereid(fd, &uid, &gid) && uid == geteuid();
#endif
}

static int locate_server(const char *scripts) {
    const char *bases[] = {getenv("XDG_RUNTIME_DIR"), getenv("TMPDIR"), "/tmp"}, *mode = getenv("HOOKWRIGHT_SERVER");
    struct stat installation;
    if ((mode && !strcmp(mode, "off")) || stat(scripts, &installation)) return 0;
    for (int i = 0; i < 3; i++) {
        if (!bases[i] || bases[i][0] != '/') continue;
        snprintf(folder, sizeof folder, "%s/hookwright-%u", bases[i], geteuid());
        if (snprintf(address.sun_path, sizeof address.sun_path, "%s/%llx-%llx", folder,
                     (unsigned long long)installation.st_dev, (unsigned long long)installation.st_ino) <= MAX_SOCKET_PATH) break;
    }
    snprintf(lock_path, sizeof lock_path, "%s.lock", address.sun_path);
    return 1;
}

/* Takes the lock if it is free. Otherwise says whether its holder is starting a server. */
static int is_server_expected(void) {
    struct stat status;
    mkdir(folder, 0700);
    if (lstat(folder, &status) || !S_ISDIR(status.st_mode) || status.st_uid != geteuid() || status.st_mode & 077) return 0;
    if ((lock = open(lock_path, O_RDWR | O_CREAT, 0600)) < 0) return 0;
    if (!flock(lock, LOCK_EX | LOCK_NB)) {
        struct timeval until = {.tv_sec = (now() + MAX_WAIT_MS) / 1000};
        futimes(lock, (struct timeval[]){until, until});
        return 0;
    }
    int expected = errno == EWOULDBLOCK && !fstat(lock, &status) && status.st_size == 0;
    close(lock), lock = -1;
    return expected;
}

static int connect_to_server(void) {
    for (int fd; (fd = socket(AF_UNIX, SOCK_STREAM, 0)) >= 0; usleep(1000 * (PAUSE_MS + waited() / 8))) {
        wait_at_most(fd, SO_SNDTIMEO, FIRST_WAIT_MS);
        wait_at_most(fd, SO_RCVTIMEO, FIRST_WAIT_MS);
        int error = connect(fd, (struct sockaddr *)&address, sizeof address) ? errno : 0;
        if (!error && is_ours(fd)) return fd;
        close(fd);
        if ((error != ENOENT && error != ECONNREFUSED) || !is_server_expected() || !is_worth_waiting()) break;
    }
    return -1;
}

/* Exits with the reply if there is one. */
static Outcome exchange(Buffer *request) {
    uint32_t frame[4];
    int taken = 0, fd = connect_to_server();
    if (fd < 0) return UNANSWERED;
    if (transfer(fd, request->data, request->size, 1, 1))
        while (transfer(fd, (char *)frame, sizeof frame, 0, !taken)) {
            Buffer reply = {0};
            size_t size = (size_t)frame[2] + frame[3];
            taken = 1;
            if (frame[0] == WAIT) wait_at_most(fd, SO_RCVTIMEO, frame[1]);
            else if (frame[0] == REPLY && transfer(fd, reserve(&reply, size), size, 0, 0)) {
                transfer(1, reply.data, frame[2], 1, 0);
                transfer(2, reply.data + frame[2], frame[3], 1, 0);
                _exit(frame[1]);
            } else break;
        }
    Outcome outcome = errno == EAGAIN ? UNANSWERED : taken ? DIED : DROPPED;
    close(fd);
    return outcome;
}

static void ask_server(Buffer *request) {
    for (int attempt = 0, lost = 0; attempt < ATTEMPTS; attempt++) {
        Outcome outcome = exchange(request);
        if (outcome == UNANSWERED || (outcome == DIED && lost++)) return;
        if (lost) memcpy(request->data, &(uint32_t){LOST}, sizeof(uint32_t));
    }
}

static void hand_over(char *program, char **argv, char *payload, size_t size) {
    char number[16];
    int ends[2];
    if (pipe(ends)) return;
    pid_t feeder = fork();
    if (feeder == 0) {
        close(ends[0]), close(1), close(2), close(lock);
        _exit(!transfer(ends[1], payload, size, 1, 0));
    }
    if (feeder < 0 || dup2(ends[0], 0) < 0) return;
    close(ends[0]), close(ends[1]);
    snprintf(number, sizeof number, "%d", lock);
    setenv("HOOKWRIGHT_RELAYED", number, 1);
    argv[0] = program;
    execvp(program, argv);
}

int main(int argc, char **argv) {
    static char scripts[PATH_MAX], program[PATH_MAX + 16] = "hookwright", cwd[PATH_MAX], time[24];
    uint32_t header[4] = {CALL, argc - 1};
    Buffer request = {0};
    signal(SIGPIPE, SIG_IGN);
    if (realpath(strchr(argv[0], '/') ? argv[0] : "/proc/self/exe", scripts)) {
        *strrchr(scripts, '/') = 0;
        snprintf(program, sizeof program, "%s/hookwright", scripts);
    }
    snprintf(time, sizeof time, "%lld", called_at = now());
    setenv("HOOKWRIGHT_CALLED_AT", time, 1);
    add(&request, header, sizeof header);
    if (!getcwd(cwd, sizeof cwd)) strcpy(cwd, "/");
    add(&request, cwd, strlen(cwd) + 1);
    for (char **word = argv + 1; *word; word++) add(&request, *word, strlen(*word) + 1);
    for (char **word = environ; *word; word++) add(&request, *word, strlen(*word) + 1);
    size_t start = request.size;
    for (ssize_t got; (got = read(0, reserve(&request, 32768), 32768)) > 0 || (got < 0 && errno == EINTR);)
        if (got > 0 && request.size - start < MAX_PAYLOAD) request.size += got;
    header[2] = start - sizeof header, header[3] = request.size - start;
    memcpy(request.data, header, sizeof header);
    if (locate_server(scripts)) ask_server(&request);
    hand_over(program, argv, request.data + start, header[3]);
    perror("hookwright-relay: cannot start hookwright");
    return 1; /* Never 2, which hosts read as a refusal. */
}
