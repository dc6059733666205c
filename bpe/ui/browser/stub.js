export default async (host) => {
  if (!globalThis.showBpeLab) await new Promise((go) => addEventListener("bpe-lab-installed", go));
  return globalThis.showBpeLab(host);
};
