"""Welch spectra, coherence, band levels and envelope statistics of accelerometers on a machine with a worn bearing."""


def run(np, scale=1.0):
    channels, samples = max(3, int(16 * scale)), max(2048, int(2**18 * scale**2))
    rate, width = 8192.0, 512
    t = np.arange(samples) / rate
    k = np.arange(channels)[:, None]
    knocks = np.exp(-400 * (t % (1 / 87.3))) * np.sin(2 * np.pi * 2900 * t)
    noise = (np.arange(samples) ** 2 * (2 * k + 31) + 7919 * k) % 10007 / 10007 - 0.5
    signal = np.sin(2 * np.pi * 49.5 * t + 0.4 * k) + 2 * knocks / (1 + k) + 0.6 * noise + 0.01 * t
    signal -= signal.mean(axis=1, keepdims=True)

    window = np.hanning(width)
    starts = np.arange(0, samples - width + 1, width // 2)
    segments = signal[:, starts[:, None] + np.arange(width)]
    spectra = np.fft.rfft((segments - segments.mean(axis=2, keepdims=True)) * window, axis=2)
    power = np.mean(np.abs(spectra) ** 2, axis=1)
    coherence = np.abs(np.mean(spectra * np.conj(spectra[0]), axis=1)) ** 2 / (power * power[0])
    density = 2 * power / (rate * np.sum(window**2))

    frequency = np.fft.rfftfreq(width, 1 / rate)
    levels = []
    for low in (32, 64, 128, 256, 512, 1024, 2048):
        band = (frequency >= low) & (frequency < 2 * low)
        levels.append(10 * np.log10(density[:, band].sum(axis=1) * rate / width / 1e-12))

    spectrum = np.fft.fft(signal, axis=1)
    all_frequencies = np.fft.fftfreq(samples, 1 / rate)
    spectrum[:, (all_frequencies < 2401) | (all_frequencies > 3401)] = 0
    envelope = 2 * np.abs(np.fft.ifft(spectrum, axis=1))
    deviation = envelope - envelope.mean(axis=1, keepdims=True)
    kurtosis = np.mean(deviation**4, axis=1) / envelope.var(axis=1) ** 2

    return density, coherence, np.stack(levels, axis=1), kurtosis, np.median(envelope, axis=1)
