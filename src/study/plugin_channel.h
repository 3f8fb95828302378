/* A rank talks to the host of its plug-ins over a socket.
 *
 * The rank first sends a message with the job's text, its hashes and any TVBO_PYTHON attached, and
 * then sends tasks. While the host works it sends doubles, which are the share of the task that is
 * done. The last of them is TVBO_RESULT_FOLLOWS. */
#pragma once

#include "parallel/message.h"

/* This program becomes a host when this is its only argument. */
#define TVBO_HOST_ARGUMENT "--host-plugins"

#define TVBO_RESULT_FOLLOWS (-1.0)
#define TVBO_DEBUGGER_STARTED (-2.0) /* This may come in place of a share. */

/* These give false if the other side has gone, or if the arena has no room. */
bool tvbo_channel_send(int socket, const tvbo_message *message);
bool tvbo_channel_receive(int socket, tvbo_arena *arena, tvbo_message *message);
