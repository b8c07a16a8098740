#include "tools/cli/bundle.h"

#include "base/file.h"
#include "tools/cli/cli.h"
#include "tools/cli/scratch.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

/* The version follows in one byte, and then one gzip stream of members. */
static const char MAGIC[] = "\x89memtrace bundle\r\n\x1a";
enum { MAGIC_SIZE = sizeof MAGIC - 1, VERSION = 1, CHUNK_SIZE = 1 << 16 };

/* Little-endian. The name and the contents follow. A member with no name ends the bundle. */
struct member_header {
    uint64_t name_size, size;
};

struct mt_bundle_writer {
    const char *path;
    char *draft;
    gzFile stream;
};

static _Noreturn void fail_to_write(const struct mt_bundle_writer *writer)
{
    mt_fail("cannot write %s: %s", writer->path, strerror(errno));
}

struct mt_bundle_writer *mt_bundle_create(const char *path)
{
    struct mt_bundle_writer *writer = mt_allocate(1, sizeof *writer);
    *writer = (struct mt_bundle_writer){path, mt_sprintf("%s.%d.new", path, (int)getpid()), NULL};
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        mt_fail("cannot write %s: a bundle must be an ordinary file", path);
    int fd = open(writer->draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0)
        fail_to_write(writer);
    mt_remove_at_end(writer->draft);
    char start[MAGIC_SIZE + 1] = {[MAGIC_SIZE] = VERSION};
    memcpy(start, MAGIC, MAGIC_SIZE);
    /* The quickest level: binaries shrink hardly more at the others. */
    if ((errno = mt_file_write(fd, start, sizeof start)) || !(writer->stream = gzdopen(fd, "wb1")))
        fail_to_write(writer);
    return writer;
}

static void put_bytes(struct mt_bundle_writer *writer, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size; done += CHUNK_SIZE)
        if (gzwrite(writer->stream, (const char *)bytes + done,
                    (unsigned)MT_MIN(size - done, (size_t)CHUNK_SIZE)) <= 0)
            fail_to_write(writer);
}

void mt_bundle_add(struct mt_bundle_writer *writer, const char *name, const void *bytes,
                   size_t size)
{
    struct member_header header = {htole64(strlen(name)), htole64(size)};
    put_bytes(writer, &header, sizeof header);
    put_bytes(writer, name, strlen(name));
    put_bytes(writer, bytes, size);
}

void mt_bundle_finish(struct mt_bundle_writer *writer)
{
    mt_bundle_add(writer, "", NULL, 0);
    if (gzclose(writer->stream) != Z_OK || rename(writer->draft, writer->path) != 0)
        fail_to_write(writer);
    free(writer->draft);
    free(writer);
}

struct unpacked_bundle {
    char *path, *folder, *root, *data_file;
    struct unpacked_bundle *next;
};

static struct unpacked_bundle *unpacked;

/* Ask after every read. One that returns all its bytes may have met the file's early end while it
 * read ahead, and zlib 1.3.2 forgets that at the next read. */
static int last_error(gzFile stream)
{
    int error;
    gzerror(stream, &error);
    return error;
}

static _Noreturn void fail_as_damaged(const struct unpacked_bundle *bundle, gzFile stream)
{
    int error = last_error(stream);
    if (error == Z_ERRNO)
        mt_fail("cannot read %s: %s", bundle->path, strerror(errno));
    bool is_short = error == Z_BUF_ERROR || (error == Z_OK && gzeof(stream));
    mt_fail("%s is a bundle, but %s: copy it again, or make another with memtrace report --bundle",
            bundle->path, is_short ? "it is cut short" : "it is damaged");
}

static _Noreturn void fail_to_unpack(const struct unpacked_bundle *bundle, int error)
{
    mt_fail("cannot unpack %s in %s: %s; TMPDIR names the folder to use", bundle->path,
            bundle->folder, strerror(error));
}

static void get_bytes(const struct unpacked_bundle *bundle, gzFile stream, void *bytes, size_t size)
{
    if (gzread(stream, bytes, (unsigned)size) != (int)size || last_error(stream) != Z_OK)
        fail_as_damaged(bundle, stream);
}

/* The folder is new and ours alone, and gets only folders and ordinary files. */
static int create_member(const struct unpacked_bundle *bundle, char *path)
{
    for (char *slash = path + strlen(bundle->folder); (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (mkdir(path, 0700) == 0)
            mt_remove_at_end(path);
        *slash = '/';
    }
    mt_remove_at_end(path);
    return open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
}

/* Returns the path of the file that it made, or NULL at the end. */
static char *unpack_member(const struct unpacked_bundle *bundle, gzFile stream)
{
    static char chunk[CHUNK_SIZE];
    struct member_header header;
    get_bytes(bundle, stream, &header, sizeof header);
    uint64_t name_size = le64toh(header.name_size), left = le64toh(header.size);
    if (name_size >= PATH_MAX)
        fail_as_damaged(bundle, stream);
    if (!name_size)
        return NULL;
    get_bytes(bundle, stream, chunk, name_size);
    chunk[name_size] = '\0';
    char *path = mt_path_below(bundle->folder, chunk);
    int fd = create_member(bundle, path);
    if (fd < 0 && (errno == EEXIST || errno == ENOTDIR || errno == EISDIR || errno == ENAMETOOLONG))
        fail_as_damaged(bundle, stream);
    if (fd < 0)
        fail_to_unpack(bundle, errno);
    for (size_t size; left; left -= size) {
        size = MT_MIN(left, sizeof chunk);
        get_bytes(bundle, stream, chunk, size);
        int error = mt_file_write(fd, chunk, size);
        if (error)
            fail_to_unpack(bundle, error);
    }
    close(fd);
    return path;
}

static void unpack(struct unpacked_bundle *bundle, int fd)
{
    const char *temporary = getenv("TMPDIR");
    bundle->folder = mt_sprintf("%s/memtrace-XXXXXX", temporary && *temporary ? temporary : "/tmp");
    if (!mkdtemp(bundle->folder))
        fail_to_unpack(bundle, errno);
    mt_remove_at_end(bundle->folder);
    bundle->root = mt_sprintf("%s/" MT_BUNDLE_ROOT, bundle->folder);
    gzFile stream = mt_checked(gzdopen(fd, "rb"));
    /* zlib would pass on what is not compressed as it stands, with no checksum. */
    if (gzdirect(stream))
        fail_as_damaged(bundle, stream);
    bundle->data_file = unpack_member(bundle, stream);
    for (char *path; bundle->data_file && (path = unpack_member(bundle, stream));)
        free(path);
    /* Reading on makes zlib compare the checksum. */
    if (!bundle->data_file || gzgetc(stream) != -1 || last_error(stream) != Z_OK)
        fail_as_damaged(bundle, stream);
    gzclose(stream);
}

/* Returns a descriptor at the start of the members, or -1 if the file is not a bundle. */
static int open_bundle(const char *path)
{
    struct stat status;
    char start[MAGIC_SIZE + 1];
    int fd =
        stat(path, &status) == 0 && S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (fd >= 0 && (read(fd, start, sizeof start) != (ssize_t)sizeof start ||
                    memcmp(start, MAGIC, MAGIC_SIZE) != 0)) {
        close(fd);
        return -1;
    }
    if (fd >= 0 && start[MAGIC_SIZE] != VERSION)
        mt_fail("%s is a bundle from a newer memtrace, or is damaged", path);
    return fd;
}

static const struct unpacked_bundle *find_unpacked(const char *path)
{
    for (const struct unpacked_bundle *bundle = unpacked; bundle; bundle = bundle->next)
        if (strcmp(path, bundle->path) == 0 ||
            strncmp(path, bundle->folder, strlen(bundle->folder)) == 0)
            return bundle;
    return NULL;
}

const char *mt_unbundled(const char *path)
{
    const struct unpacked_bundle *known = find_unpacked(path);
    if (known)
        return strcmp(path, known->path) == 0 ? known->data_file : path;
    int fd = open_bundle(path);
    if (fd < 0)
        return path;
    struct unpacked_bundle *bundle = mt_allocate(1, sizeof *bundle);
    *bundle = (struct unpacked_bundle){.path = mt_sprintf("%s", path), .next = unpacked};
    unpack(bundle, fd);
    unpacked = bundle;
    return bundle->data_file;
}

const char *mt_bundle_root(const char *path)
{
    const struct unpacked_bundle *bundle = find_unpacked(path);
    return bundle ? bundle->root : NULL;
}
