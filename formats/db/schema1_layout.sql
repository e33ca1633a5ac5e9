-- What _layout would hold in a schema 1 file, which has no such table. This never changes.
SELECT NULL AS fingerprint, replace('
pconv _recording _recording.id _recording.uid _recording.path _recording.host _recording.kernel
_recording.arch _recording.command _recording.clock _recording.wall_offset_ns _recording.first_ts
_recording.last_ts _recording.is_complete _recording.converter _recording.sample_lo
_recording.sample_hi recording _metadata _metadata.recording_id _metadata.key _metadata.value
metadata _diagnostic _diagnostic.recording_id _diagnostic.code _diagnostic.severity
_diagnostic.count _diagnostic.first_offset _diagnostic.message diagnostic _record_count
_record_count.recording_id _record_count.type _record_count.count record_count _event _event.id
_event.recording_id _event.name _event.leader_id _event.position _event.type _event.config
_event.pmu _event.unit _event.scale _event.sample_period _event.sample_freq _event.attr
_event.group_name _event.sample_type _event.read_format _event.flags event _stream _stream.id
_stream.event_id _stream.kernel_id _stream.cpu _stream.thread_id _stream.target_tid _stream.ring
_stream.lost stream _process _process.id _process.recording_id _process.pid _process.parent_id
_process.name _process.start_ts _process.end_ts process _thread _thread.id _thread.process_id
_thread.tid _thread.name _thread.start_ts _thread.end_ts _thread.creator_id _thread.samples thread
_task _task.id _task.thread_id _task.pid _task.tid _task.comm _dso _dso.id _dso.recording_id
_dso.name _dso.path _dso.build_id _dso.symbols _dso.source _dso.reason _dso.advice dso _mapping
_mapping.id _mapping.process_id _mapping.dso_id _mapping.ts _mapping.start _mapping.size
_mapping.file_offset _mapping.prot mapping _function _function.id _function.dso_id _function.name
_function.linkage_name function _file _file.id _file.path _frame _frame.id _frame.function_id
_frame.dso_offset _frame.file_id _frame.line _frame.is_inlined _stack _stack.id _stack.parent_id
_stack.frame_id _stack.depth _stack.is_recursive stack stack_frame _sample _sample.id
_sample.event_id _sample.ts _sample.task_id _sample.cpu _sample.period _sample.ip _sample.stack_id
_sample.flags _sample.stream_id _sample.reading_id _sample.ip_frame_id _payload _payload.sample_id
_payload.fields _raw _raw.sample_id _raw.bytes _stack_summary _stack_summary.event_id
_stack_summary.code _stack_summary.stack_end _stack_summary.samples _stack_summary.period
stack_summary sample _cgroup _cgroup.id _cgroup.recording_id _cgroup.kernel_id _cgroup.path cgroup
_data_source _data_source.id _data_source.bits _data_source.operation _data_source.level
_data_source.snoop _data_source.tlb _data_source.lock _data_source.blocked _detail _detail.sample_id
_detail.addr _detail.weight _detail.weight2 _detail.weight3 _detail.data_source_id _detail.cgroup_id
_detail.phys_addr _detail.data_page_size _detail.code_page_size _detail.transaction_flags
_detail.branch_hw_index _detail.kernel_stream_id _detail.user_stack_bytes _detail.aux_bytes
sample_detail _register_name _register_name.id _register_name.context _register_name.number
_register_name.name _register _register.id _register.sample_id _register.name_id _register.v0
_register.v1 _register.v2 _register.v3 _register.v4 _register.v5 _register.v6 _register.v7 register
_branch _branch.id _branch.sample_id _branch.position _branch.from_ip _branch.to_ip
_branch.from_frame_id _branch.to_frame_id _branch.is_mispredicted _branch.cycles
_branch.in_transaction _branch.is_abort _branch.type _branch.speculation _branch.privilege
_branch.counters branch _switch _switch.id _switch.recording_id _switch.ts _switch.cpu
_switch.task_id _switch.is_out _switch.is_preempted _switch.other_pid _switch.other_tid
context_switch _off_cpu _off_cpu.id _off_cpu.recording_id _off_cpu.source _off_cpu.task_id
_off_cpu.cpu _off_cpu.start_ts _off_cpu.end_ts _off_cpu.duration _off_cpu.is_preempted
_off_cpu.stack_id off_cpu _reading _reading.id _reading.stream_id _reading.flags _reading.enabled
_reading.running _reading.d_enabled _reading.d_running _reading.part _reading.v0 _reading.d0
_reading.l0 _reading.v1 _reading.d1 _reading.l1 _reading.v2 _reading.d2 _reading.l2 _reading.v3
_reading.d3 _reading.l3 reading _counter _counter.id _counter.stream_id _counter.is_stat
_counter.run _counter.round _counter.ts _counter.value _counter.enabled _counter.running
_counter.delta _counter.d_enabled _counter.d_running counter _throttle _throttle.id
_throttle.stream_id _throttle.cpu _throttle.start_ts _throttle.end_ts _throttle.thread_id
_throttle.kernel_stream_id throttle _loss _loss.id _loss.recording_id _loss.kind _loss.event_id
_loss.cpu _loss.ts _loss.count _loss.stream_id loss _loss_summary _loss_summary.recording_id
_loss_summary.ring _loss_summary.cpu _loss_summary.in_ring _loss_summary.in_totals
_loss_summary.in_hardware loss_summary _finding _finding.id _finding.recording_id _finding.check_id
_finding.severity _finding.event_id _finding.cpu _finding.start_ts _finding.end_ts _finding.message
_finding.spoils _finding.cause _finding.advice finding health _sample_summary
_sample_summary.stream_id _sample_summary.cpu _sample_summary.samples _sample_summary.period
_sample_summary.first_ts _sample_summary.last_ts sample_summary _reading_summary
_reading_summary.stream_id _reading_summary.first_stream_id _reading_summary.flags
_reading_summary.readings _reading_summary.delta _reading_summary.first_delta
_reading_summary.d_enabled _reading_summary.d_running _reading_summary.period
_reading_summary.first_ts _reading_summary.last_ts _reading_summary.backwards
_reading_summary.first_backwards_ts _reading_summary.running_above_enabled reading_summary
_counter_summary _counter_summary.stream_id _counter_summary.source _counter_summary.run
_counter_summary.readings _counter_summary.value _counter_summary.enabled _counter_summary.running
_counter_summary.first_ts _counter_summary.last_ts _counter_summary.backwards
_counter_summary.first_backwards_ts _counter_summary.backwards_from _counter_summary.backwards_to
_counter_summary.running_above_enabled counter_summary _throttle_summary _throttle_summary.stream_id
_throttle_summary.cpu _throttle_summary.throttles _throttle_summary.duration
_throttle_summary.first_ts _throttle_summary.last_ts throttle_summary _profile _profile.id
_profile.event_id _profile.task_id _profile.stack_id _profile.samples _profile.period profile
_function_profile _function_profile.id _function_profile.event_id _function_profile.function_id
_function_profile.self_samples _function_profile.total_samples _function_profile.self
_function_profile.total function_profile _call_profile _call_profile.id _call_profile.event_id
_call_profile.caller_id _call_profile.callee_id _call_profile.samples _call_profile.total
call_profile
', char(10), ' ') AS names;
