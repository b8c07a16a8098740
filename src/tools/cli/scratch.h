/* Temporary files and folders. They are removed when the program exits, and also when a signal ends
 * it, as one does when its output is piped into `head`. */
#ifndef MT_TOOLS_CLI_SCRATCH_H
#define MT_TOOLS_CLI_SCRATCH_H

/* Has this file or folder removed at the end, before any that were named earlier. */
void mt_remove_at_end(const char *path);

#endif
