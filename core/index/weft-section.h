/* A producer's section of the cache is one file: its store's blocks, the rest in packed form, and a
 * footer. The file gets its name only when it is whole, so that neither a kill nor a second writer
 * can leave half of one. The name is a digest of all that it depends on. For the index,
 * and for a kept report. */
#pragma once

#include "core/index/weft-producer.h"

/* FALSE, and leaves the producer as it was, unless the file is there and whole. */
gboolean weft_section_load (WeftProducer *producer, const WeftTrace *trace);
/* A section that cannot be kept is no error. */
void weft_section_save (WeftProducer *producer, const WeftTrace *trace);
