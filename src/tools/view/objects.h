/* Names for data objects. Private to the view. */
#ifndef MT_TOOLS_VIEW_OBJECTS_H
#define MT_TOOLS_VIEW_OBJECTS_H

#include "tools/view/view.h"

/* Fills in the name, module, file and line of labels[i] for each row i of the object table. A heap
 * object gets the first line of its allocation path that is the user's own code. */
void mt_label_objects(struct mt_view *view, struct mt_entry *labels);

#endif
