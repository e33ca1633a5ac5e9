-- One sample's ip, and its tracepoint's fields. The print formats are not stored, so those of the
-- scheduler, system calls, locks and block requests are spelt out here. The rest get NAME=VALUE.
SELECT ip, CASE
  WHEN f IS NULL THEN NULL
  WHEN f ->> 'text' IS NOT NULL AND json_remove(f, '$.text') = '{}' THEN f ->> 'text'
  WHEN event GLOB 'raw_syscalls:sys_enter*' THEN
    printf('NR %d (%x, %x, %x, %x, %x, %x)', f ->> 'id', f ->> '$.args[0]', f ->> '$.args[1]',
           f ->> '$.args[2]', f ->> '$.args[3]', f ->> '$.args[4]', f ->> '$.args[5]')
  WHEN event GLOB 'raw_syscalls:sys_exit*' THEN printf('NR %d = %d', f ->> 'id', f ->> 'ret')
  WHEN event GLOB 'syscalls:sys_exit_*' THEN printf('0x%x', f ->> 'ret')
  WHEN event GLOB 'syscalls:*' THEN
    (SELECT group_concat(printf(iif(type = 'integer', '%s: 0x%08x', '%s: %s'), key, value), ', ')
     FROM json_each(f) WHERE key NOT IN ('__syscall_nr', 'nr'))
  WHEN event GLOB 'sched:sched_switch*' THEN
    printf('prev_comm=%s prev_pid=%d prev_prio=%d prev_state=%s ==> next_comm=%s next_pid=%d '
           || 'next_prio=%d', f ->> 'prev_comm', f ->> 'prev_pid', f ->> 'prev_prio',
           CASE f ->> 'prev_state' & 255 WHEN 0 THEN iif(f ->> 'prev_state', 'R+', 'R')
             WHEN 1 THEN 'S' WHEN 2 THEN 'D' WHEN 4 THEN 'T' WHEN 8 THEN 't' WHEN 16 THEN 'X'
             WHEN 32 THEN 'Z' WHEN 64 THEN 'P' WHEN 128 THEN 'I' ELSE f ->> 'prev_state' END,
           f ->> 'next_comm', f ->> 'next_pid', f ->> 'next_prio')
  WHEN event GLOB 'lock:contention_begin*' THEN
    printf('0x%x (flags=%s)', f ->> 'lock_addr', coalesce(words ->> 'flags', f ->> 'flags'))
  WHEN event GLOB 'lock:contention_end*' THEN printf('0x%x (ret=%d)', f ->> 'lock_addr', f ->> 'ret')
  WHEN event GLOB 'block:block_rq_issue*' OR event GLOB 'block:block_rq_complete*' THEN
    printf('%d,%d %s %s(%s) %u + %u [%s]', f ->> 'dev' >> 20, f ->> 'dev' & 0xfffff, f ->> 'rwbs',
           (f ->> 'bytes') || ' ', f ->> 'cmd', f ->> 'sector', f ->> 'nr_sector',
           coalesce(f ->> 'comm', f ->> 'error'))
  ELSE (SELECT group_concat(key || '=' || coalesce(words ->> key, CASE
                 WHEN key = 'target_cpu' THEN printf('%03d', value)
                 WHEN type = 'integer' AND value < -0xffffffff THEN printf('0x%x', value)
                 ELSE value END), ' ')
        FROM json_each(f))
  END
FROM (SELECT ip, event, fields AS f, words FROM sample WHERE id = ?1 LIMIT 1)
