#include "base/programs.h"

#include "base/words.h"

/* Distributions add a suffix, as in mpirun.openmpi. */
static bool is_among(const char *list, const char *name)
{
    char word[32];
    size_t length = strcspn(name, ".");
    while (mt_next_word(&list, word, sizeof word))
        if (strlen(word) == length && strncmp(word, name, length) == 0)
            return true;
    return false;
}

bool mt_program_is_launcher(const char *name)
{
    return is_among("mpirun mpirun_rsh mpiexec orterun prterun srun aprun jsrun", name);
}

bool mt_program_is_launch_daemon(const char *name)
{
    return is_among("orted prted prte hydra_pmi_proxy hydra_bstrap_proxy mpispawn flux", name);
}

bool mt_program_is_shell(const char *name)
{
    return is_among("sh ash bash dash ksh zsh csh tcsh fish make gmake xargs", name);
}
