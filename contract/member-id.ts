// Two members can have rows with the same key, so in a group a message's id starts with its member: `t_07:1042`.

export function joinMemberId(member: string, id: string): string {
  return `${member.replaceAll('%', '%25').replaceAll(':', '%3A')}:${id}`;
}

/** Undefined for an id that names no member. */
export function splitMemberId(groupId: string): { member: string; id: string } | undefined {
  const [member, id] = groupId.split(/:(.*)/s);
  if (!member || id === undefined) return undefined;
  return { member: member.replaceAll('%3A', ':').replaceAll('%25', '%'), id };
}
