SELECT id, parent_id, depth, function_id, is_inlined ${places} FROM stack;
