/* cmd/progress.h: on a terminal, a line that says what a long compile is doing. */
#pragma once

/* Nothing else may write to standard error between these. The second wipes the line. */
void begin_progress(const char *path);
void end_progress(void);
