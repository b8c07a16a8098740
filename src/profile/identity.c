#include "profile/identity.h"

#include "base/elf_symbols.h"
#include "base/file.h"
#include "base/format.h"
#include "base/pages.h"
#include "base/random.h"

#include <string.h>

const char *mt_module_identity(const struct mt_profile *profile, mt_text module)
{
    const struct mt_module_row *row = MT_PROFILE_FIND(profile, module, .module = module);
    if (row && row->build_id)
        return mt_profile_string(profile, row->build_id);
    const struct mt_checksum_row *sum = MT_PROFILE_FIND(profile, checksum, .module = module);
    return mt_profile_string(profile, sum ? sum->identity : 0);
}

static bool holds(const struct mt_elf_symbols *elf, uint64_t offset, uint64_t size)
{
    return offset <= elf->file_size && size <= elf->file_size - offset;
}

static bool read_build_id(const struct mt_elf_symbols *elf, const Elf64_Phdr *notes, char *identity)
{
    size_t unit = notes->p_align == 8 ? 8 : 4;
    Elf64_Nhdr note;
    for (uint64_t at = 0; at + sizeof note <= notes->p_filesz;) {
        memcpy(&note, elf->file + notes->p_offset + at, sizeof note);
        at = MT_ROUND_UP(at + sizeof note + note.n_namesz, unit);
        if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof "GNU" && note.n_descsz &&
            at + note.n_descsz <= notes->p_filesz) {
            for (size_t i = 0; i < MT_MIN(note.n_descsz, MT_IDENTITY_SIZE / 2u); i++)
                mt_format(identity + 2 * i, 3, "%02x", elf->file[notes->p_offset + at + i]);
            return true;
        }
        at = MT_ROUND_UP(at + note.n_descsz, unit);
    }
    return false;
}

/* The checksum of the code covers all that is loaded but the ELF header, which `strip` rewrites.
 * That of the line table notices an edit that only moved lines. It is 0 if the file has no such
 * table, or a compressed one. */
static void read_identity(const struct mt_elf_symbols *elf, char *identity)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)elf->file;
    if (!holds(elf, 0, sizeof *header) || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_phoff % 8 ||
        !holds(elf, header->e_phoff, header->e_phnum * sizeof(Elf64_Phdr)))
        return;
    const Elf64_Phdr *first = (const Elf64_Phdr *)(elf->file + header->e_phoff);
    const Elf64_Phdr *end = first + header->e_phnum;
    for (const Elf64_Phdr *segment = first; segment < end; segment++)
        if (segment->p_type == PT_NOTE && holds(elf, segment->p_offset, segment->p_filesz) &&
            read_build_id(elf, segment, identity))
            return;
    uint64_t code = 0, lines = 0, headers_end = (uint64_t)((const uint8_t *)end - elf->file);
    for (const Elf64_Phdr *segment = first; segment < end; segment++) {
        uint64_t skipped = segment->p_offset ? 0 : MT_MIN(headers_end, segment->p_filesz);
        if (segment->p_type == PT_LOAD && holds(elf, segment->p_offset, segment->p_filesz))
            code = mt_hash(code + mt_hash_bytes(elf->file + segment->p_offset + skipped,
                                                segment->p_filesz - skipped));
    }
    const Elf64_Shdr *table = mt_elf_section(elf, ".debug_line");
    if (table && !(table->sh_flags & SHF_COMPRESSED) &&
        holds(elf, table->sh_offset, table->sh_size))
        lines = mt_hash_bytes(elf->file + table->sh_offset, table->sh_size);
    mt_format(identity, MT_IDENTITY_SIZE, "%lx/%lx", (unsigned long)code, (unsigned long)lines);
}

void mt_file_identity(const char *path, char identity[MT_IDENTITY_SIZE])
{
    struct mt_elf_symbols elf = {0};
    *identity = '\0';
    elf.file = mt_file_map(path, &elf.file_size);
    if (elf.file)
        read_identity(&elf, identity);
    mt_pages_put((void *)elf.file, elf.file_size);
}

bool mt_is_build_id(const char *identity)
{
    return *identity && !identity[strspn(identity, "0123456789abcdef")];
}

bool mt_same_build(const char *recorded, const char *found)
{
    const char *recorded_lines = strchr(recorded, '/'), *found_lines = strchr(found, '/');
    /* A run records only the start of a very long build id. */
    if (!recorded_lines || !found_lines)
        return strncmp(found, recorded, strlen(recorded)) == 0;
    return strncmp(found, recorded, (size_t)(recorded_lines - recorded) + 1) == 0 &&
           (strcmp(recorded_lines, found_lines) == 0 || strcmp(recorded_lines, "/0") == 0 ||
            strcmp(found_lines, "/0") == 0);
}
