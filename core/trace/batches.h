#pragma once

#include "core/trace/records.h"

// A batch is Records with only what happens in time: spans, syncs and changes of memory. Its ids are those of
// tables that are kept elsewhere.
namespace overlapse {

std::uint64_t rowsOfBatch(const Records& batch);
void appendBatch(Records& to, const Records& batch);
void swapBatches(Records& a, Records& b);

/// Takes out the spans and changes of memory that begin before that instant.
Records takeBefore(Records& batch, Nanos instant);

/// Drops the spans that lie outside that time, and cuts the host's at its edges. Earlier changes of memory
/// are added up, and later ones dropped.
void cutTo(Records& batch, Interval time);

}  // namespace overlapse
