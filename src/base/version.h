/* The version and the source hash identify a build. */
#pragma once

#define TVBO_VERSION "0.4.0"

/* This checksum of src/ tells builds of one version apart. */
extern const char tvbo_source_hash[];
